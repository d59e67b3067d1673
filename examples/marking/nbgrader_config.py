"""nbgrader's settings for a course in Go. docs/teaching.md says how to use them."""

from traitlets.config import get_config

c = get_config()

c.CourseDirectory.course_id = "linear-algebra"

# A line that holds one of these starts or ends a region.
c.ClearSolutions.begin_solution_delimeter = "// BEGIN SOLUTION"
c.ClearSolutions.end_solution_delimeter = "// END SOLUTION"
c.ClearHiddenTests.begin_test_delimeter = "// BEGIN HIDDEN TESTS"
c.ClearHiddenTests.end_test_delimeter = "// END HIDDEN TESTS"

# With the panic, a function that has no return statement yet still compiles.
c.ClearSolutions.code_stub = {"go": '// YOUR CODE HERE\npanic("not implemented")'}

# A cell that takes more seconds than this is stopped and scores nothing. The next cells still run.
c.Execute.timeout = 30
