"""What a student sees of the checks, in their own notebook."""
