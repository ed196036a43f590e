// The other end of browser.py.
const SAMPLE_RATE = 16000;
const $ = (id) => document.getElementById(id);

let socket; // set during a call

function show(kind, text) {
  const item = Object.assign(document.createElement("li"), { className: kind, textContent: text });
  $("transcript").append(item);
  item.scrollIntoView({ block: "nearest" });
}

function send(data) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(data);
}

// Plays chunks of audio end to end.
class Speaker {
  #queued = new Set();
  #end = 0;

  constructor(audio) {
    this.audio = audio;
  }

  play(samples) {
    const buffer = this.audio.createBuffer(1, samples.length, SAMPLE_RATE);
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    const source = new AudioBufferSourceNode(this.audio, { buffer });
    source.connect(this.audio.destination);
    source.onended = () => this.#queued.delete(source);
    this.#queued.add(source);
    if (this.#end < this.audio.currentTime) this.#end = this.audio.currentTime + 0.1; // room for jitter
    source.start(this.#end);
    this.#end += buffer.duration;
  }

  // Resolves when all that is queued has been played.
  finish() {
    return new Promise((resolve) => setTimeout(resolve, 1000 * (this.#end - this.audio.currentTime)));
  }

  // Returns whether anything was playing.
  stop() {
    const playing = this.#queued.size > 0;
    for (const source of this.#queued) source.stop();
    this.#queued.clear();
    this.#end = 0;
    return playing;
  }
}

function receive({ type, data }, speaker) {
  switch (type) {
    case "user-transcription":
      return show("caller", data.text);
    case "bot-tts-text":
      return show("agent", data.text);
    case "bot-interrupted":
      if (speaker.stop()) show("note", "Interrupted");
      return;
    case "transfer":
      $("ringing").hidden = false;
      return show("note", `Ringing ${data.destination}`);
    case "bot-started-speaking": // a transfer may have rung out
      $("ringing").hidden = true;
      return;
    case "error":
      return show("note", data.error);
  }
}

// Holds a call, and resolves when it is over.
async function call(agent) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true } });
  const audio = new AudioContext({ sampleRate: SAMPLE_RATE });
  try {
    await audio.audioWorklet.addModule("microphone.js");
    const microphone = new AudioWorkletNode(audio, "microphone", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
    microphone.port.onmessage = ({ data }) => send(data);
    audio.createMediaStreamSource(stream).connect(microphone);

    const speaker = new Speaker(audio);
    socket = new WebSocket(`ws://${location.host}/call?${new URLSearchParams({ agent })}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => typeof data === "string" ? receive(JSON.parse(data), speaker) : speaker.play(new Int16Array(data));
    socket.onerror = () => show("note", "The connection to the agent failed");
    setCalling(true);
    await new Promise((resolve) => (socket.onclose = resolve));
    await speaker.finish();
  } finally {
    socket = undefined;
    for (const track of stream.getTracks()) track.stop();
    await audio.close();
  }
}

function setCalling(calling) {
  $("call").textContent = calling ? "Hang up" : "Call";
  $("call").disabled = false;
  $("agent").disabled = calling;
  $("keypad").disabled = !calling;
  $("ringing").hidden = true;
}

$("dial").onsubmit = async (event) => {
  event.preventDefault();
  if (socket) return socket.close();
  $("call").disabled = true;
  $("transcript").replaceChildren();
  show("note", "Calling");
  await call($("agent").value).catch((error) => show("note", error.message));
  show("note", "Call ended");
  setCalling(false);
};

for (const key of "123456789*0#") {
  const onclick = () => send(JSON.stringify({ type: "key", key }));
  $("keypad").append(Object.assign(document.createElement("button"), { textContent: key, value: key, onclick }));
}

for (const [id, answered] of [["answer", true], ["decline", false]]) {
  $(id).onclick = () => {
    $("ringing").hidden = true;
    send(JSON.stringify({ type: "answer", answered }));
  };
}
