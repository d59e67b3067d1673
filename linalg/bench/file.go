package bench

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eigenpad/eigenpad/internal/atomicfile"
	"github.com/eigenpad/eigenpad/linalg"
)

// Save writes a .json file of the whole result, or a .csv file with a row for
// each point. Both name the hardware, and give the ceilings.
func (r *Result) Save(path string) error {
	var data bytes.Buffer
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		encoder := json.NewEncoder(&data)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(r)
	case ".csv":
		err = csv.NewWriter(&data).WriteAll(r.records())
	default:
		return fmt.Errorf("bench: cannot save %s: the name must end in .csv or .json", path)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(path, &data, 0o644)
}

// Load reads a .json or .csv file that any release has saved, even after a spreadsheet has
// saved it again. A .csv file of the first release has no ceilings, and so no roofline.
func Load(path string) (*Result, error) {
	r := &Result{Devices: map[string]string{}}
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		err = r.readJSON(path)
	case ".csv", ".tsv":
		err = r.readCSV(path)
	default:
		err = errors.New("the name must end in .csv or .json")
	}
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return nil, fmt.Errorf("bench.Load: %s: %w", path, err)
	}
	return r, nil
}

func (r *Result) readJSON(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err) // which leaves out the path
	}
	// PowerShell gives UTF-16 when the output of "eigenpad bench --json" is sent to a file.
	data, err = io.ReadAll(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, r); err != nil {
		return err
	}
	if r.Points == nil && r.Host == "" {
		return errors.New(`it has no "points", so it is not a saved sweep`)
	}
	return nil
}

// check refuses what would make a comparison wrong.
func (r *Result) check() error {
	for i, p := range r.Points {
		switch {
		case p.Op == "" || p.Device == "" || p.DType == "":
			return fmt.Errorf("point %d lacks its op, device or dtype", i+1)
		case p.N < 1 || p.Batch < 1 || p.Seconds <= 0 || p.Spread < 0:
			return fmt.Errorf("point %d has n = %d, batch %d and %v ± %v seconds, which no sweep gives",
				i+1, p.N, p.Batch, p.Seconds, p.Spread)
		}
	}
	return nil
}

// record is a row of a CSV file.
type record struct {
	Point
	hardware, host, version, spreadUnit string
	ceiling                             Ceiling
}

// column is a name, and the place of its value in a record.
type column struct {
	name  string
	value any
}

const (
	// requiredColumns is how many of the first columns a file must have. Others may have been deleted.
	requiredColumns     = 7
	firstReleaseColumns = 17
)

// isNamed allows for a heading that has been retyped, as "Transfer Seconds".
func (c column) isNamed(heading string) bool {
	return strings.EqualFold(strings.ReplaceAll(heading, " ", "_"), c.name)
}

// columns are in the order of the file. A new one goes last, for the programs that count them.
func (r *record) columns() []column {
	return []column{
		{"op", &r.Op}, {"device", &r.Device}, {"dtype", &r.DType}, {"n", &r.N}, {"batch", &r.Batch},
		{"seconds", &r.Seconds}, {"spread", &r.Spread}, {"runs", &r.Runs}, {"loops", &r.Loops},
		{"transfer_seconds", &r.TransferSeconds}, {"flops", &r.Flops}, {"gflops", &r.GFLOPS}, {"bytes", &r.Bytes},
		{"residual", &r.Residual}, {"hardware", &r.hardware}, {"host", &r.host}, {"version", &r.version},
		{"spread_unit", &r.spreadUnit}, {"emulated", &r.Emulated},
		{"ceiling_gflops", &r.ceiling.GFLOPS}, {"ceiling_gb_per_second", &r.ceiling.GBPerSecond},
	}
}

func (r *Result) records() [][]string {
	records := make([][]string, 1+len(r.Points))
	for _, c := range new(record).columns() {
		records[0] = append(records[0], c.name)
	}
	for i, p := range r.Points {
		row := record{Point: p, hardware: r.Devices[p.Device], host: r.Host, version: r.Version, spreadUnit: "seconds"}
		if c := r.ceiling(p.Device, p.DType); c != nil {
			row.ceiling = *c
		}
		for _, c := range row.columns() {
			field := c.text()
			if strings.HasPrefix(c.name, "ceiling") && row.ceiling.GFLOPS == 0 {
				field = "" // it was not measured
			}
			records[1+i] = append(records[1+i], field)
		}
	}
	return records
}

// looksLikeFormula reports whether a spreadsheet would run a text, unless an apostrophe came first.
func looksLikeFormula(text string) bool { return strings.IndexAny(text, "=+-@\t\r") == 0 }

func (c column) text() string {
	switch value := c.value.(type) {
	case *string:
		if looksLikeFormula(*value) {
			return "'" + *value
		}
		return *value
	case *int:
		return fmt.Sprint(*value)
	case *int64:
		return fmt.Sprint(*value)
	case *bool:
		return fmt.Sprint(*value)
	}
	return fmt.Sprint(*c.value.(*float64))
}

func (c column) parse(field string) (err error) {
	switch value := c.value.(type) {
	case *string:
		*value = field
		if rest, marked := strings.CutPrefix(field, "'"); marked && looksLikeFormula(rest) {
			*value = rest
		}
		return nil
	case *bool:
		*value, err = strconv.ParseBool(field)
		return err
	}
	x, err := strconv.ParseFloat(field, 64)
	whole := x == math.Trunc(x)
	switch value := c.value.(type) {
	case *int:
		*value = int(x)
	case *int64:
		*value = int64(x)
	case *float64:
		*value, whole = x, true
	}
	if err != nil || !whole || math.IsNaN(x-x) {
		return strconv.ErrSyntax
	}
	return nil
}

func (r *Result) readCSV(path string) error {
	table, err := linalg.LoadTable(path)
	if err != nil {
		// Load names itself and the path.
		return errors.New(strings.TrimPrefix(errors.Unwrap(err).Error(), path+": "))
	}
	rows := make([]record, table.Len())
	for j, c := range new(record).columns() {
		k := slices.IndexFunc(table.Names(), c.isNamed)
		if k < 0 && j < requiredColumns {
			return fmt.Errorf("it has no column %q, so it is not a saved sweep", c.name)
		}
		if k < 0 {
			continue
		}
		for i, field := range table.Strings(table.Names()[k]) {
			if field == "" && j >= firstReleaseColumns { // as where an old file has been joined to a new one
				continue
			}
			if rows[i].columns()[j].parse(field) != nil {
				return fmt.Errorf("point %d has %q in the column %s", i+1, field, c.name)
			}
		}
	}
	for i, row := range rows {
		if row.spreadUnit != "" && row.spreadUnit != "seconds" {
			return fmt.Errorf("point %d has its spread in %q, and not in seconds", i+1, row.spreadUnit)
		}
		r.add(row)
	}
	return nil
}

func (r *Result) add(row record) {
	row.GFLOPS = cmp.Or(row.GFLOPS, row.Flops/row.Seconds/1e9)
	r.Points = append(r.Points, row.Point)
	r.Devices[row.Device], r.Host, r.Version = row.hardware, row.host, row.version
	if row.ceiling.GFLOPS > 0 && row.ceiling.GBPerSecond > 0 && r.ceiling(row.Device, row.DType) == nil {
		row.ceiling.Device, row.ceiling.DType = row.Device, row.DType
		r.Ceilings = append(r.Ceilings, row.ceiling)
	}
}
