package dispatch

import (
	"context"
	"maps"
	"slices"

	"github.com/eigenpad/eigenpad/kernel/internal/language"
	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

func (d *Dispatcher) execute(j *job) (any, error) {
	if j.aborted {
		return message.ReplyContent{Status: message.Aborted, Count: d.count}, nil
	}
	request := message.ExecuteContent{StoreHistory: true, AllowStdin: true, StopOnError: true}
	if err := j.Decode(&request); err != nil {
		return nil, err
	}
	defer d.out.redirect(j.Message, request.Silent)()
	if request.Unlimited {
		d.out.liftLimits()
	}
	if request.AllowStdin {
		defer d.input.allow(j)()
	}

	if failure := d.runCell(j, request); failure != nil {
		d.out.show(message.Error, failure)
		if request.StopOnError && !request.Silent {
			d.shell.abort()
		}
		return message.ReplyContent{Status: message.Failed, ErrorContent: failure, Count: d.count}, nil
	}
	values := message.Object{}
	for _, name := range slices.Sorted(maps.Keys(request.UserExpressions)) {
		values[name] = d.evaluate(j.ctx, request.UserExpressions[name])
	}
	return message.ReplyContent{Status: message.OK, Count: d.count, UserExpressions: values, Payload: []any{}}, nil
}

func (d *Dispatcher) runCell(j *job, request message.ExecuteContent) *message.ErrorContent {
	number := 0
	if request.StoreHistory && !request.Silent {
		d.count++
		number = d.count
		d.history = append(d.history, entry{number: number, code: request.Code})
	}
	d.out.show(message.ExecuteInput, message.ExecuteInputContent{Code: request.Code, Count: d.count})

	result, failure := d.interpreter.Execute(j.ctx, request.Code, number)
	d.out.sumUp()
	if failure != nil || result == nil {
		return report(failure)
	}
	if err := d.showResult(*result); err != nil {
		return message.NewError("DisplayError", err.Error())
	}
	if text, ok := result.Data["text/plain"].(string); ok && number > 0 {
		d.history[len(d.history)-1].output = &text
	}
	return nil
}

func (d *Dispatcher) evaluate(ctx context.Context, expr string) any {
	result, failure := d.interpreter.Evaluate(ctx, expr)
	if failure != nil {
		return message.ReplyContent{Status: message.Failed, ErrorContent: report(failure), Count: d.count}
	}
	content, err := encodeBundle(orEmpty(result), message.Object{"status": message.OK})
	if err != nil {
		failure := message.NewError("DisplayError", err.Error())
		return message.ReplyContent{Status: message.Failed, ErrorContent: failure, Count: d.count}
	}
	return content
}

func report(e *language.Error) *message.ErrorContent {
	switch {
	case e == nil:
		return nil
	case len(e.Traceback) == 0:
		return message.NewError(e.Name, e.Value)
	}
	return &message.ErrorContent{Name: e.Name, Value: e.Value, Traceback: e.Traceback}
}
