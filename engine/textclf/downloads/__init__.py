"""Encoders and word vectors from the Hugging Face Hub, into its usual cache."""
