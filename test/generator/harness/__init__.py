"""Builds and runs generated programs in several ways, compares what they give, and shrinks a failure."""
