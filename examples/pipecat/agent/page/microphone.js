// Posts the microphone's sound as 16-bit samples, 20 ms at a time.
registerProcessor("microphone", class extends AudioWorkletProcessor {
  samples = [];

  process([[channel = []]]) {
    for (const sample of channel) this.samples.push(Math.max(-1, Math.min(1, sample)) * 32767);
    const size = sampleRate / 50;
    if (this.samples.length >= size) this.port.postMessage(Int16Array.from(this.samples.splice(0, size)));
    return true;
  }
});
