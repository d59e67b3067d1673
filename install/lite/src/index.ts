/** Registers Eigenpad's kernel with JupyterLite. */

import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IKernelClient, IKernelSpecs } from '@jupyterlite/services';

import { takeDeviceFromLink } from './device';
import { Drive } from './drive';
import { Kernel } from './kernel';
import { program } from './runner';

// Both start as this module loads: before the router reads the address, and
// while the rest of the page is still being drawn.
takeDeviceFromLink();
window.addEventListener('hashchange', takeDeviceFromLink);
program().catch(() => undefined); // the first kernel tries again, and reports

const plugin: JupyterFrontEndPlugin<void> = {
  id: '@eigenpad/jupyterlite-kernel:kernel',
  description: 'Runs Go cells in a Web Worker.',
  autoStart: true,
  requires: [IKernelSpecs, IKernelClient],
  activate(app, specs: IKernelSpecs, client: IKernelClient) {
    const { contents } = app.serviceManager;
    const drive = new Drive(contents);
    const kernels = new Map<string, Kernel>();

    specs.register({
      spec: { name: 'eigenpad', display_name: 'Go (Eigenpad)', language: 'go', argv: [], resources: {} },
      create(options) {
        const kernel = new Kernel(options, drive, `/${contents.localPath(options.location)}`);
        kernels.set(kernel.id, kernel);
        kernel.disposed.connect(() => kernels.delete(kernel.id));
        return Promise.resolve(kernel);
      }
    });

    // JupyterLite's Stop only cancels cells that wait, and never tells a kernel.
    const interruptOthers = client.interrupt.bind(client);
    client.interrupt = async id => {
      const kernel = kernels.get(id);
      if (kernel) {
        kernel.interrupt();
      } else {
        await interruptOthers(id);
      }
    };
  }
};

export default plugin;
