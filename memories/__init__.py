"""The memory service that bots call: capture, reflection, storage and recall."""
