"""Jupyter's own tests for kernels."""

import jupyter_kernel_test


class TestKernel(jupyter_kernel_test.KernelTests):
    kernel_name = "eigenpad"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    code_execute_result = [{"code": "1 + 2 + 3", "result": "6"}, {"code": "math.Sqrt(2.25)", "result": "1.5"}]
    code_display_data = [{"code": 'display.Display(display.HTML("<b>bold</b>"))', "mime": "text/html"}]
    code_clear_output = "display.Clear()"

    completion_samples = [{"text": "math.Hyp", "matches": ["Hypot"]}]
    code_inspect_sample = "math.Hypot"
    complete_code_samples = ["1", "x := 1", "func f() {\n}"]
    incomplete_code_samples = ["func f() {", "x := []int{1,", "s := `raw"]
    invalid_code_samples = ["x := := 1"]

    supported_history_operations = ("tail", "range", "search")
    code_history_pattern = "1 ? 2*"

    # Help is shown as output: the kernel sends none of the deprecated payloads.
    test_pager = None


class TestWelcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "eigenpad"
    support_iopub_welcome = True
