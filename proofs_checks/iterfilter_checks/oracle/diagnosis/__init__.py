"""Turn failures into findings: confirmed, shrunk, explained and ready to paste."""
