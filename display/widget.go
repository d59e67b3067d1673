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

// class names a model or a view of ipywidgets 8, and the module that has it.
type class struct{ module, name string }

// describe says in a widget's state which class is its "model" or its "view".
func (c class) describe(state MIMEMap, role, suffix string) {
	state["_"+role+"_module"] = "@jupyter-widgets/" + c.module
	state["_"+role+"_module_version"] = "2.0.0"
	state["_"+role+"_name"] = c.name + suffix
}

// openWidget creates a model, and calls changed with what the user alters.
func openWidget(model, view class, state MIMEMap, changed func(MIMEMap)) (w *widget, err error) {
	model.describe(state, "model", "Model")
	view.describe(state, "view", "View")
	w = &widget{state: state}
	w.comm, err = frontend.Current().OpenComm("jupyter.widget",
		MIMEMap{"state": state, "buffer_paths": []any{}}, MIMEMap{"version": "2.1.0"},
		func(m frontend.Message) {
			update, _ := m.Data["state"].(MIMEMap)
			switch m.Data["method"] {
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
	// A closed comm has nobody to tell.
	_ = w.comm.Send(MIMEMap{"method": method, "state": state, "buffer_paths": []any{}})
}

func (w *widget) reference() string { return "IPY_MODEL_" + w.comm.ID() }

func (w *widget) view(text string) Data {
	model := MIMEMap{"model_id": w.comm.ID(), "version_major": 2, "version_minor": 0}
	d := MakeData3("application/vnd.jupyter.widget-view+json", text, model)
	// For this type, our extension of JupyterLab shows the widget, or the text if its kernel has gone.
	d.Data["application/vnd.eigenpad.widget+json"] = MIMEMap{}
	return d
}
