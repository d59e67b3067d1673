package dispatch

import "github.com/eigenpad/eigenpad/kernel/internal/message"

// Info is how the kernel describes itself in kernel_info_reply.
type Info struct {
	Implementation string       `json:"implementation"`
	Version        string       `json:"implementation_version"`
	Banner         string       `json:"banner"`
	Language       LanguageInfo `json:"language_info"`
}

// LanguageInfo is how editors and exporters recognise the cells' language.
type LanguageInfo struct {
	Name           string `json:"name"`
	Version        string `json:"version"`
	MIMEType       string `json:"mimetype"`
	FileExtension  string `json:"file_extension"`
	PygmentsLexer  string `json:"pygments_lexer"`
	CodeMirrorMode string `json:"codemirror_mode"`
}

func (d *Dispatcher) kernelInfo(*job) (any, error) {
	return struct {
		Info
		Status   message.Outcome `json:"status"`
		Protocol string          `json:"protocol_version"`
		Debugger bool            `json:"debugger"`
		Features []string        `json:"supported_features"`
		Links    []any           `json:"help_links"`
	}{Info: d.info, Status: message.OK, Protocol: message.Version, Features: []string{}, Links: []any{}}, nil
}

// interrupted only replies: Handle has already stopped the cell.
func (d *Dispatcher) interrupted(*job) (any, error) {
	return message.Object{"status": message.OK}, nil
}

func (d *Dispatcher) shutdown(j *job) (any, error) {
	var request struct {
		Restart bool `json:"restart"`
	}
	if err := j.Decode(&request); err != nil {
		return nil, err
	}
	return message.Object{"status": message.OK, "restart": request.Restart}, nil
}
