"""How many members a class has, judged by how often editing meets the same ones again."""
