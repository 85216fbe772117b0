// Adds "Marking desk" to JupyterLab's launcher and command palette.
// JupyterLab loads an extension through `init` and `get`. Written out, they need no build step.
(() => {
  let shared; // JupyterLab's own packages, by name and version
  const load = async (name) => (await Object.values(shared[`@jupyterlab/${name}`])[0].get())();

  async function plugin() {
    const packages = ["launcher", "apputils", "coreutils", "ui-components"];
    const [{ ILauncher }, { ICommandPalette }, { PageConfig }, { editIcon }] = await Promise.all(packages.map(load));
    function activate(app, launcher, palette) {
      const url = PageConfig.getOption("housefitDesk"); // the server sets it only in a course
      if (!url) return;
      const command = "housefit:desk";
      app.commands.addCommand(command, {
        label: "Marking desk",
        caption: "Settle what the autograder left for a person",
        icon: editIcon,
        execute: () => void window.open(url, "_blank"),
      });
      launcher?.add({ command, category: "Other", rank: 0 });
      palette?.addItem({ command, category: "housefit" });
    }
    return { id: "housefit-desk:open", autoStart: true, optional: [ILauncher, ICommandPalette], activate };
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["housefit-desk"] = {
    init: (scope) => void (shared = scope),
    get: async () => {
      const exports = { __esModule: true, default: await plugin() };
      return () => exports;
    },
  };
})();
