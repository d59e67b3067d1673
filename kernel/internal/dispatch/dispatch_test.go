package dispatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/message"
	"github.com/eigenpad/eigenpad/kernel/internal/scripted"
)

var none message.Message

// withKernel runs f on a fake clock, so that nothing depends on the machine's speed.
func withKernel(t *testing.T, f func(*testing.T, *scripted.Client)) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted.NewClient(t)
		d := New(Config{Interpreter: scripted.New(), Info: Info{Implementation: "test"}, Send: c.Receive})
		c.Handle = d.Handle
		go d.Run(t.Context())
		c.Await(message.Status)
		f(t, c)
	})
}

func TestExecute(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		start := time.Now()
		c.Expect(c.Execute("print a\nprint b\nwarn c\nname x d\nupdate x e\nclear wait\nprint f\ncount"),
			`execute_input "execution_count":1`, `stream {"name":"stdout","text":"a\nb\n"}`, `stream {"name":"stderr","text":"c\n"}`,
			`display_data "metadata":{"eigenpad_display_id":"x"},"transient":{"display_id":"x"}`, `update_display_data "text/plain":"e"`, `clear_output "wait":true`,
			`stream "f\n"`, `execute_result {"data":{"text/plain":"1"},"execution_count":1,"metadata":{}}`,
			`execute_reply {"status":"ok","execution_count":1,"user_expressions":{},"payload":[]}`)
		if waited := time.Since(start); waited != 0 {
			t.Errorf("the reply waited %v for a timer", waited)
		}
		c.Expect(c.Ask(message.ExecuteRequest, `{"code":"print a\nshow b\nvalue c","silent":true}`), `execute_reply "ok","execution_count":1`)
		c.Expect(c.Ask(message.ExecuteRequest, `{"code":"count","store_history":false}`),
			"execute_input", `execute_result "0"`, `execute_reply "execution_count":1`)
		c.Expect(c.Ask(message.ExecuteRequest, `{"code":"","silent":true,"user_expressions":{"a":"value 1","b":"fail no"}}`),
			`execute_reply "a":{"data":{"text/plain":"1"},"metadata":{},"status":"ok"},"b":{"status":"error","ename":"Failure"`)
		c.Expect(c.Execute("fail no"), "execute_input", `error "traceback":["Failure: no"]`, `execute_reply "status":"error","ename":"Failure"`)
		c.Expect(c.Execute("nan"), "execute_input", "error NaN", `execute_reply "error"`)
		c.Expect(c.Execute("update"), "execute_input", "error display_id", `execute_reply "error"`)
	})
}

func TestEveryRequestGetsAReply(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		c.Expect(c.Ask("made_up_request", `{}`), "made_up_reply not supported")
		c.Expect(c.Send(message.Control, message.ExecuteRequest, none, `{}`), "execute_reply not supported")
		c.Expect(c.Ask("no_reply_wanted", `{}`))
		c.Expect(c.Ask(message.ExecuteRequest, `{"code":1}`), "execute_reply malformed execute_request")
		c.Expect(c.Execute("panic bug"), "execute_input", "execute_reply internal error in execute_request: bug")
		for _, channel := range []message.Channel{message.Shell, message.Control} {
			c.Expect(c.Send(channel, message.KernelInfoRequest, none, `{}`), `kernel_info_reply "protocol_version":"5.5"`)
		}
		c.Expect(c.Send(message.Control, message.ShutdownRequest, none, `{"restart":true}`), `shutdown_reply {"restart":true,"status":"ok"}`)
	})
}

func TestStopOnError(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		failing := c.Execute("fail no")
		synctest.Wait() // the cell has failed before the next one arrives
		next, info := c.Execute("print never"), c.Ask(message.KernelInfoRequest, `{}`)
		c.Answers(failing)
		c.Expect(next, `execute_reply "aborted"`)
		c.Expect(info, `kernel_info_reply "ok"`)

		c.Ask(message.ExecuteRequest, `{"code":"fail no","stop_on_error":false}`)
		c.Expect(c.Execute("count"), "execute_input", `execute_result "3"`, `execute_reply "ok"`)
	})
}

func TestInterrupt(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		c.Expect(c.Send(message.Control, message.InterruptRequest, none, `{}`), `interrupt_reply "ok"`)
		c.Expect(c.Execute("print fine"), "execute_input", "stream", `execute_reply "ok"`)
		for _, code := range []string{"block", "input"} {
			cell := c.Execute(code)
			synctest.Wait()
			c.Expect(c.Send(message.Control, message.KernelInfoRequest, none, `{}`), "kernel_info_reply")
			c.Send(message.Control, message.InterruptRequest, none, `{}`)
			c.Expect(cell, "error canceled", `execute_reply "error"`)
		}
	})
}

func TestInput(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		cell := c.Execute("input a?\ninput b?\ninput c?")
		first := c.Await(message.InputRequest)
		if string(first.Content) != `{"password":false,"prompt":"a?"}` || first.Channel != message.Stdin {
			t.Errorf("asked %s on %s", first.Content, first.Channel)
		}
		c.Send(message.Stdin, message.InputReply, first, `{"value":"1"}`)
		c.Await(message.InputRequest)
		c.Send(message.Stdin, message.InputReply, first, `{"value":"late"}`)
		c.Send(message.Stdin, message.InputReply, none, `{"value":"2"}`)
		if got := string(c.Await(message.Stream).Content); !strings.Contains(got, "got 2") {
			t.Errorf("printed %s", got)
		}
		c.Send(message.Stdin, message.InputReply, c.Await(message.InputRequest), `{"value":"\u0004"}`)
		c.Expect(cell, "error EOF", "execute_reply")

		c.Expect(c.Ask(message.ExecuteRequest, `{"code":"input","allow_stdin":false}`), "execute_input", "error does not take input", "execute_reply")
		if _, err := frontend.Current().Input(context.Background(), "", false); !errors.Is(err, frontend.ErrNoInput) {
			t.Errorf("between cells: %v", err)
		}
	})
}

func TestCursorsAreCodePoints(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		c.Expect(c.Ask(message.CompleteRequest, `{"code":"𝐀λ éxyz","cursor_pos":5}`), `complete_reply "cursor_end":5,"cursor_start":3,"matches":["ÉX"]`)
		c.Expect(c.Ask(message.CompleteRequest, `{"code":"λ","cursor_pos":9}`), `complete_reply "cursor_end":1`)
		c.Expect(c.Ask(message.InspectRequest, `{"code":"𝐀λx","cursor_pos":2}`), `inspect_reply {"text/plain":"𝐀λ"},"found":true`)
		c.Expect(c.Ask(message.InspectRequest, `{"code":"x","cursor_pos":-1}`), `inspect_reply {"data":{},"found":false`)
		c.Expect(c.Ask(message.IsCompleteRequest, `{"code":"{"}`), `is_complete_reply {"indent":"\t","status":"incomplete"}`)
		c.Expect(c.Ask(message.IsCompleteRequest, `{"code":""}`), `is_complete_reply {"status":"complete"}`)
	})
}

func TestHistory(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		for _, code := range []string{"value a[0]", "clear", "value a[0]"} {
			c.Answers(c.Execute(code))
		}
		for request, want := range map[string]string{
			`"tail","n":2`:                            `[[1,2,"clear"],[1,3,"value a[0]"]]`,
			`"tail","n":2,"output":true`:              `[[1,2,["clear",null]],[1,3,["value a[0]","a[0]"]]]`,
			`"range","start":2,"stop":3`:              `[[1,2,"clear"]]`,
			`"range","session":-1`:                    `[]`,
			`"search","pattern":"*[?]"`:               `[[1,1,"value a[0]"],[1,3,"value a[0]"]]`,
			`"search","pattern":"v*","unique":true`:   `[[1,3,"value a[0]"]]`,
			`"search","pattern":"alue","unique":true`: `[]`,
		} {
			c.Expect(c.Ask(message.HistoryRequest, `{"hist_access_type":`+request+`}`), `history_reply "history":`+want)
		}
		c.Expect(c.Ask(message.HistoryRequest, `{}`), `history_reply "error"`)
	})
}

func TestComms(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		f := frontend.Current()
		release := make(chan struct{})
		defer close(release)
		var comm frontend.Comm
		comm, err := f.OpenComm("widget", nil, map[string]any{"version": "2"}, func(m frontend.Message) {
			switch m.Data["do"] {
			case "panic":
				panic("callback")
			case "block":
				<-release
			default:
				_, _ = io.WriteString(f.Stdout(), m.RequestID)
				_ = comm.Send(m.Data)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		id := `"comm_id":"` + comm.ID() + `"`
		if m := c.Await(message.CommOpen); string(m.Metadata) != `{"version":"2"}` || string(m.Content) != `{`+id+`,"target_name":"widget","data":{}}` {
			t.Errorf("opened with %s and %s", m.Metadata, m.Content)
		}
		if comm.Send(map[string]any{"x": math.NaN()}) == nil {
			t.Error("NaN was sent")
		}
		c.Expect(c.Ask(message.CommInfoRequest, `{}`), `comm_info_reply {"target_name":"widget"}`)
		c.Expect(c.Ask(message.CommInfoRequest, `{"target_name":"other"}`), `comm_info_reply "comms":{}`)
		echo := c.Ask(message.CommMsg, `{`+id+`,"data":{"x":1}}`)
		c.Expect(echo, "stream "+echo.Header.ID, `comm_msg "data":{"x":1}`)
		c.Expect(c.Ask(message.CommMsg, `{`+id+`,"data":{"do":"panic"}}`), "error callback")
		blocked := c.Ask(message.CommMsg, `{`+id+`,"data":{"do":"block"}}`)
		c.Send(message.Control, message.InterruptRequest, none, `{}`)
		c.Expect(blocked, "error canceled")

		c.Expect(c.Ask(message.CommOpen, `{"comm_id":"theirs","target_name":"unknown"}`), `comm_close "theirs"`)
		c.Expect(c.Ask(message.CommClose, `{`+id+`}`))
		c.Expect(c.Ask(message.CommMsg, `{`+id+`}`), "comm_close "+id)
		if comm.Send(nil) == nil {
			t.Error("a closed comm sends")
		}
	})
}

func TestLateOutputGoesToTheLastVisibleCell(t *testing.T) {
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		cell := c.Execute("")
		c.Ask(message.ExecuteRequest, `{"code":"","silent":true}`)
		c.Answers(c.Ask(message.CompleteRequest, `{"code":""}`))
		_, _ = io.WriteString(frontend.Current().Stdout(), "late")
		if m := c.Await(message.Stream); m.Parent.ID != cell.Header.ID {
			t.Errorf("printed under %s", m.Parent.JSON)
		}
	})
}

// printed runs print during a cell, and returns the text of each stream.
func printed(t *testing.T, print func(stdout, stderr io.Writer)) (text map[string]string, messages int) {
	text = map[string]string{}
	withKernel(t, func(t *testing.T, c *scripted.Client) {
		cell := c.Execute("block")
		synctest.Wait()
		print(frontend.Current().Stdout(), frontend.Current().Stderr())
		c.Send(message.Control, message.InterruptRequest, none, `{}`)
		for _, m := range c.Answers(cell) {
			var s message.StreamContent
			if m.Header.Type == message.Stream && m.Decode(&s) == nil {
				text[s.Name] += s.Text
				messages++
				if len(s.Text) > maxPending {
					t.Errorf("%d bytes were held", len(s.Text))
				}
			}
		}
	})
	return text, messages
}

func TestPrintingIsMerged(t *testing.T) {
	t.Setenv(limitVariable, "0")
	for _, perLine := range []time.Duration{0, 10 * time.Microsecond, 300 * time.Microsecond} {
		var want strings.Builder
		text, messages := printed(t, func(stdout, _ io.Writer) {
			for i := range 100_000 {
				_, _ = fmt.Fprintf(io.MultiWriter(stdout, &want), "%40d\n", i)
				time.Sleep(perLine)
			}
		})
		if text["stdout"] != want.String() || messages > 50 {
			t.Errorf("at %v a line: %d of %d bytes in %d messages", perLine, len(text["stdout"]), want.Len(), messages)
		}
	}
}

func TestAlternatingStreamsAreMerged(t *testing.T) {
	var want strings.Builder
	text, messages := printed(t, func(stdout, stderr io.Writer) {
		for i := range 10_000 {
			_, _ = fmt.Fprintln(io.MultiWriter(stdout, stderr, &want), i)
		}
	})
	if text["stdout"] != want.String() || text["stderr"] != want.String() || messages > maxRuns {
		t.Errorf("%d and %d of %d bytes in %d messages", len(text["stdout"]), len(text["stderr"]), want.Len(), messages)
	}
}

func TestCharactersAreNeverSplit(t *testing.T) {
	t.Setenv(limitVariable, "4")
	long := strings.Repeat("€", maxPending)
	text, _ := printed(t, func(stdout, stderr io.Writer) {
		for _, b := range []byte("λ€𝐀") {
			_, _ = stdout.Write([]byte{b})
			_, _ = io.WriteString(stderr, ".")
			time.Sleep(time.Second)
		}
		_, _ = io.WriteString(stdout, long+"\xe2")
	})
	if text["stdout"] != "λ€𝐀"+long+"\ufffd" {
		t.Errorf("printed %d bytes: %.10q...", len(text["stdout"]), text["stdout"])
	}
}
