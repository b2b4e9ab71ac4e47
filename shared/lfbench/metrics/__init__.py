"""Quality metrics, and their pooling over views."""
