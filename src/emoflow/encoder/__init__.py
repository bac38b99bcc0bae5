"""The one-pass model: windows, the ONNX runtime, decoding, and its packaged weights."""
