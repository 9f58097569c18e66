"""The Connect page: Dify integration files, code examples and the Dify pull source."""
