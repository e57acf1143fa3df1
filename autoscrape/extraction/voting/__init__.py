"""Stage 2: candidates, voters, elections and the model that weighs the votes."""
