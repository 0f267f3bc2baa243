"""The language model: a downloadable multilingual encoder, fine-tuned here."""
