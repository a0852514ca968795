// JupyterLite sends each `print` to the notebook by itself. In a loop that freezes the page, Stop button and all.

const PAUSE = 200; // Milliseconds over which text is gathered.
const MOST = 200_000; // Characters from one cell.
const ENOUGH = `\nThis cell has printed ${MOST.toLocaleString("en")} characters. The rest is not shown.\n`;

// Gives a function that sends as `send` does, and in the same order.
export function gatheringText(send) {
  let held = null;
  let request = null;
  let printed = 0;

  function flush() {
    if (held) send(held);
    held = null;
  }

  function hold(message) {
    if (message.parent_header.msg_id !== request) [request, printed] = [message.parent_header.msg_id, 0];
    if (printed > MOST) return;
    const room = MOST - printed;
    printed += message.content.text.length;
    if (printed > MOST) message.content.text = message.content.text.slice(0, room) + ENOUGH;
    if (held?.content.name === message.content.name) {
      held.content.text += message.content.text;
      return;
    }
    flush();
    held = message;
    setTimeout(flush, PAUSE);
  }

  return (message) => {
    if (message.header.msg_type === "stream") return hold(message);
    if (message.header.msg_type === "clear_output") printed = 0;
    flush();
    send(message);
  };
}
