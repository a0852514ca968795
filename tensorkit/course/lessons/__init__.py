"""The exercises of each lesson. Reading on spoils them: every function here is a solution or a known mistake."""
