// Keeps Eigenpad's outputs working in JupyterLab and Jupyter Notebook. It imports nothing,
// so it needs no bundler, and the browser loads this file as it is.

/** @typedef {import('@jupyterlab/rendermime').IRenderMimeRegistry} Registry */
/** @typedef {import('@jupyterlab/rendermime').IOutputModel} Output */
/** @typedef {import('@jupyterlab/rendermime-interfaces').IRenderMime.IMimeModel} Model */
/** @typedef {import('@jupyterlab/services').KernelMessage.IUpdateDisplayDataMsg['content']} Update */
/** @typedef {{length: number, get(i: number): Output, set(i: number, output: object): void}} Outputs */
/** @typedef {{rendermime: Registry, widgets: {model: {outputs?: Outputs}}[]}} Notebook */

(() => {
  const SVG = 'image/svg+xml';
  const WIDGET = 'application/vnd.jupyter.widget-view+json';
  const OUR_WIDGET = 'application/vnd.eigenpad.widget+json';
  const SAVED_ID = 'eigenpad_display_id';

  /** @param {Model} model */
  function textOf(model) {
    const text = model.data['text/plain'];
    return typeof text === 'string' ? text : '';
  }

  /**
   * Shows pictures in a notebook that is not trusted. They are in an img element, which runs no
   * script, and which the HTML of such a notebook may have already.
   * @param {Registry} registry
   */
  function showPictures(registry) {
    const standard = registry.getFactory(SVG);
    if (!standard) return;
    registry.addFactory({
      safe: true,
      mimeTypes: [SVG],
      createRenderer(options) {
        const renderer = standard.createRenderer(options);
        const render = renderer.renderModel.bind(renderer);
        renderer.renderModel = async model => {
          await render({ data: model.data, metadata: model.metadata, trusted: true, setData: () => undefined });
          const image = renderer.node.querySelector('img');
          if (image) {
            image.alt = textOf(model).slice(0, 300);
            image.style.maxWidth = '100%';
          }
        };
        return renderer;
      }
    }, registry.getRank(SVG));
  }

  /**
   * Shows a slider's own words while it has no kernel, in place of the widget manager's error.
   * @param {Registry} registry
   */
  function explainSliders(registry) {
    const beforeWidgets = -20;
    registry.addFactory({
      safe: false,
      mimeTypes: [OUR_WIDGET],
      createRenderer() {
        const renderer = registry.createRenderer(registry.getFactory(WIDGET) ? WIDGET : 'text/plain');
        const render = renderer.renderModel.bind(renderer);
        renderer.renderModel = async model => {
          const explain = () => {
            if (renderer.node.children.length === 0) renderer.node.textContent = textOf(model);
          };
          const rendering = render(model);
          explain();
          await rendering;
          explain();
        };
        return renderer;
      }
    }, beforeWidgets);
  }

  /**
   * Applies an update to outputs that this page has loaded from the file. JupyterLab itself
   * updates only those whose cells it has run.
   * @param {Notebook} notebook
   * @param {Update} update
   */
  function applyUpdate(notebook, { data, metadata }) {
    const id = metadata[SAVED_ID];
    if (id === undefined) return;
    for (const { model: { outputs } } of notebook.widgets) {
      for (let i = 0; outputs && i < outputs.length; i++) {
        const output = outputs.get(i);
        if (output.metadata[SAVED_ID] === id && JSON.stringify(output.data) !== JSON.stringify(data)) {
          outputs.set(i, { output_type: 'display_data', data, metadata });
        }
      }
    }
  }

  /** @type {import('@jupyterlab/application').JupyterFrontEndPlugin<void>} */
  const plugin = {
    id: 'eigenpad-outputs:plugin',
    autoStart: true,
    activate(app) {
      app.docRegistry.addWidgetExtension('Notebook', {
        createNew(panel, context) {
          const { content: notebook } = /** @type {{content: Notebook}} */ (/** @type {unknown} */ (panel));
          showPictures(notebook.rendermime);
          explainSliders(notebook.rendermime);
          context.sessionContext.iopubMessage.connect((_, message) => {
            if (message.header.msg_type === 'update_display_data') {
              applyUpdate(notebook, /** @type {Update} */ (message.content));
            }
          }, panel);
        }
      });
    }
  };

  // JupyterLab asks each extension for these two functions of webpack's module federation.
  const page = /** @type {{_JUPYTERLAB?: Record<string, object>}} */ (globalThis);
  page._JUPYTERLAB ??= {};
  page._JUPYTERLAB['eigenpad-outputs'] = { init: () => undefined, get: () => Promise.resolve(() => plugin) };
})();
