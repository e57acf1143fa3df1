"""Reading lists and sheets as people save them, and writing workbooks."""
