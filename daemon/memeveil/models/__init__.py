"""Model packs: manifest, download, checksum, quantization and ONNX Runtime sessions."""
