"""Stage 1: cutting a page into blocks, and finding its grids of cards."""
