// A picture's line to Python. Only edits and forms use it, so all else goes on working when it is cut.

const ENDINGS = ["restarting", "autorestarting", "terminating", "dead"];
const PATIENCE = 3000; // Milliseconds.
export const RUN_IT = "run its cell, after those above it";
const GONE = "The kernel that drew this picture is gone, and its variables with it.";
const SILENT = `The kernel has not answered this picture yet. If it has stopped or restarted, ${RUN_IT}.`;

// `absence` says why the kernel cannot be asked, and is empty while it can. `onSilence` hears of a slow answer.
export function kernelLine(model, { absence, onCut, onSilence }) {
  const kernel = model.widget_manager?.kernel; // Only JupyterLab has one. Elsewhere, silence is the only sign.
  let timer = null;
  const answered = () => clearTimeout(timer);

  function cut() {
    answered();
    line.absence = GONE;
    onCut();
  }
  const onStatus = (_, status) => ENDINGS.includes(status) && cut();

  const line = {
    absence,
    wasAsked: false,
    ask(target, typed) {
      if (line.absence) return onCut();
      line.wasAsked = true;
      answered();
      timer = setTimeout(() => onSilence(SILENT), PATIENCE);
      try {
        model.send({ target, typed });
      } catch {
        cut();
      }
    },
    hangUp() {
      answered();
      kernel?.statusChanged?.disconnect(onStatus);
      kernel?.disposed?.disconnect(cut);
    },
  };
  model.on("change:_scene", answered);
  kernel?.statusChanged?.connect(onStatus);
  kernel?.disposed?.connect(cut);
  return line;
}
