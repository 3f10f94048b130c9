"""The face model, alone and in the whole pipeline."""
