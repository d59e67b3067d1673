package typeset

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// symbols are set in math mode: TeX and the versions of MathJax disagree on
// what an escape means inside \text, and TeX's text fonts lack the rest.
var symbols = map[rune]string{
	'\\': `\backslash `, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\hat{\ }`, '~': `{\sim}`, '<': `{<}`, '>': `{>}`, '`': `\grave{\ }`, '×': `{\times}`, '*': `{*}`,
	'−': `{-}`, '·': `{\cdot}`, '±': `{\pm}`, '≈': `{\approx}`, '≠': `{\neq}`, '≤': `{\leq}`, '≥': `{\geq}`,
	'→': `{\to}`, '←': `{\gets}`, '↔': `{\leftrightarrow}`, '‖': `\Vert `, '√': `\surd `, '∞': `\infty `,
	'⋯': `{\cdots}`, '⋮': `\vdots `, '⋱': `\ddots `, '✓': `\checkmark `, '✗': `{\times}`, '∇': `\nabla `,
	'∂': `\partial `, '∈': `{\in}`, '⊗': `{\otimes}`, '⊥': `{\perp}`, '∑': `\Sigma `,
}

const (
	greek      = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
	greekNames = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon " +
		"varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)

// Script returns the plain form of a raised or lowered character, with 1 or -1. Any other is its own, with 0.
func Script(r rune) (plain rune, level int) {
	const raised, raisedPlain = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲᵏⁿᵀᴴ", "0123456789+−()ijknTH"
	const lowered, loweredPlain = "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", "0123456789+−()aehijklmnoprstx"
	if r < '²' {
		return r, 0
	}
	if i := slices.Index([]rune(raised), r); i >= 0 {
		return []rune(raisedPlain)[i], 1
	}
	if i := slices.Index([]rune(lowered), r); i >= 0 {
		return []rune(loweredPlain)[i], -1
	}
	return r, 0
}

// symbolOf returns a character for math mode, or nothing if it is ordinary text.
func symbolOf(r rune) string {
	if symbol, ok := symbols[r]; ok || r <= unicode.MaxASCII {
		return symbol
	}
	if i := slices.Index([]rune(greek), r); i >= 0 {
		return `\` + strings.Fields(greekNames)[i] + " "
	}
	plain, level := Script(r)
	if level == 0 {
		return ""
	}
	return [...]string{"{}_{", "", "{}^{"}[level+1] + cmp.Or(symbols[plain], string(plain)) + "}"
}

// runs yields s in stretches of ordinary text, and of symbols for math mode.
func runs(s string) iter.Seq2[string, bool] {
	return func(yield func(run string, isText bool) bool) {
		var run []byte
		wasText := false
		for rest := s; rest != ""; {
			r, size := utf8.DecodeRuneInString(rest)
			if rest = rest[size:]; unicode.IsControl(r) {
				r = ' '
			}
			symbol := symbolOf(r)
			if after := strings.TrimLeft(rest, "0123456789"); r == '√' && after != rest {
				symbol, rest = `\sqrt{`+strings.TrimSuffix(rest, after)+"}", after
			}
			if isText := symbol == ""; isText != wasText {
				if len(run) > 0 && !yield(string(run), wasText) {
					return
				}
				run, wasText = run[:0], isText
			}
			run = append(run, cmp.Or(symbol, string(r))...)
		}
		if len(run) > 0 {
			yield(string(run), wasText)
		}
	}
}

// Text returns math-mode LaTeX that shows s as it is.
func Text(s string) string {
	var b strings.Builder
	for run, isText := range runs(s) {
		if isText {
			run = `\text{` + run + "}"
		}
		b.WriteString(run)
	}
	return b.String()
}

// Prose returns s as running text, which LaTeX and a web page show alike.
func Prose(s string) string {
	var b strings.Builder
	for run, isText := range runs(s) {
		if !isText {
			run = "${" + run + "}$"
		}
		b.WriteString(run)
	}
	return b.String()
}

// Undelimited returns a formula without its dollar signs.
func Undelimited(latex string) string {
	latex = strings.Trim(latex, "$")
	backslashes := len(latex) - len(strings.TrimRight(latex, `\`))
	if backslashes%2 == 1 {
		latex += "$ " // that one was escaped
	}
	return latex
}

var (
	power     = regexp.MustCompile(`e(-?\d+)`)
	unit      = regexp.MustCompile(`(^|[+-])1(?:(i)|\{\\cdot\}(10))`)
	nonFinite = strings.NewReplacer("NaN", `\mathbf{NaN}`, "Inf", `\infty `)
)

// Number returns LaTeX for a result of [Real] or [Complex].
func Number(s string) string {
	s = power.ReplaceAllString(s, `{\cdot}10^{$1}`)
	return nonFinite.Replace(unit.ReplaceAllString(s, "$1$2$3"))
}

// Colours of text that have enough contrast on both white and black.
const (
	Faint = "#808080"
	Alert = "#d55e00"
	Good  = "#00916a"
)

// Coloured returns latex in one of those colours, by names that every renderer knows.
func Coloured(colour, latex string) string {
	name := map[string]string{Faint: "gray", Alert: "red", Good: "teal"}[colour]
	return `{\color{` + name + `}{` + latex + `}}`
}

// Matrix returns rows of LaTeX entries in brackets. If bar is positive, a line
// follows that many columns.
func Matrix(rows [][]string, bar int) string {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return `[\;]`
	}
	columns := strings.Repeat("r", len(rows[0]))
	if bar > 0 && bar < len(columns) {
		columns = columns[:bar] + "|" + columns[bar:]
	}
	lines, gap := make([]string, len(rows)), ` \\ `
	for i, row := range rows {
		lines[i] = strings.Join(row, " & ")
		if strings.Contains(lines[i], `\frac`) {
			gap = ` \\[3pt] `
		}
	}
	return `\left[\begin{array}{` + columns + `}` + strings.Join(lines, gap) + `\end{array}\right]`
}

// Stack returns formulas one under another, flush left.
func Stack(lines ...string) string {
	if len(lines) <= 1 {
		return strings.Join(lines, "")
	}
	return `\begin{array}{l}\displaystyle ` + strings.Join(lines, ` \\[2pt] \displaystyle `) + `\end{array}`
}

func alignments(columns, leftAligned int) string {
	return strings.Repeat("l", leftAligned) + strings.Repeat("r", columns-leftAligned)
}

// Array returns rows of LaTeX entries under the first, which is a header. So many columns are aligned left.
func Array(rows [][]string, leftAligned int) string {
	body := strings.Join(rows[0], " & ") + ` \\ \hline `
	for _, row := range rows[1:] {
		body += "{}" + strings.Join(row, " & ") + ` \\ `
	}
	return `\begin{array}{` + alignments(len(rows[0]), leftAligned) + "}" + body + `\end{array}`
}

// LongTable is Array for a document, where it may run over pages.
func LongTable(rows [][]string, leftAligned int, wide bool) string {
	var b strings.Builder
	b.WriteString("{")
	if wide {
		b.WriteString(`\scriptsize\setlength{\tabcolsep}{3pt}`)
	}
	b.WriteString(`\begin{longtable}[l]{` + alignments(len(rows[0]), leftAligned) + "}\n")
	for i, row := range rows {
		b.WriteString(`\(` + strings.Join(row, `\) & \(`) + `\) \\` + "\n")
		if i == 0 {
			b.WriteString(`\hline` + "\n")
		}
	}
	return b.String() + `\end{longtable}}`
}

// Display returns latex as a text/latex value, set large and on the left.
func Display(latex string) string { return `$\displaystyle ` + latex + `$` }
