"""Takes a source notebook through the steps of nbgrader's generate_assignment."""
