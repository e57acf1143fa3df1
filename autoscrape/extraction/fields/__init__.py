"""One module a field: who stands for election, and what the voters see."""
