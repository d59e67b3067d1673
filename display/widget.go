package display

import (
	"maps"

	"github.com/eigenpad/eigenpad/internal/frontend"
)

// widget is the kernel's end of a model, in version 2 of the Jupyter widgets protocol.
type widget struct {
	comm  frontend.Comm
	state MIMEMap
}

// openWidget creates a model of ipywidgets 8, and calls changed with what the user alters.
func openWidget(modelModule, model, viewModule, view string, state MIMEMap, changed func(MIMEMap)) (w *widget, err error) {
	maps.Copy(state, MIMEMap{
		"_model_module": "@jupyter-widgets/" + modelModule, "_model_module_version": "2.0.0", "_model_name": model + "Model",
		"_view_module": "@jupyter-widgets/" + viewModule, "_view_module_version": "2.0.0", "_view_name": view + "View",
	})
	w = &widget{state: state}
	w.comm, err = frontend.Current().OpenComm("jupyter.widget",
		MIMEMap{"state": state, "buffer_paths": []any{}}, MIMEMap{"version": "2.1.0"},
		func(m frontend.Message) {
			switch update, _ := m.Data["state"].(MIMEMap); m.Data["method"] {
			case "request_state":
				w.send("update", w.state)
			case "update":
				maps.Copy(w.state, update)
				w.send("echo_update", update) // keeps other open pages in step
				if changed != nil {
					changed(update)
				}
			}
		})
	return w, err
}

func (w *widget) send(method string, state MIMEMap) {
	_ = w.comm.Send(MIMEMap{"method": method, "state": state, "buffer_paths": []any{}}) // a closed comm has nobody to tell
}

func (w *widget) reference() string { return "IPY_MODEL_" + w.comm.ID() }

func (w *widget) view(text string) Data {
	return MakeData3("application/vnd.jupyter.widget-view+json", text, MIMEMap{"model_id": w.comm.ID(), "version_major": 2, "version_minor": 0})
}
