package verify

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// turn is one answer of the stand-in: a tool call, or else the word OK.
type turn struct {
	number   int
	model    string
	streamed bool
	call     *config.Call
}

// replierFor picks the API by the end of a request's path, or returns nil.
func replierFor(path string) func(http.ResponseWriter, turn) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return replyMessages
	case strings.HasSuffix(path, "/responses"):
		return replyResponses
	case strings.HasSuffix(path, "/chat/completions"):
		return replyChat
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return replyGemini
	}
	return nil
}

// stream sends server-sent events, each under the name of its type if it has one.
func stream(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind := gjson.Get(event, "type").Str; kind != "" {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func whole(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, body)
}

func replyMessages(w http.ResponseWriter, t turn) {
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	head := fmt.Sprintf(`"id":"msg_%d","type":"message","role":"assistant","model":%s,%s`, t.number, mcpprobe.Quote(t.model), usage)
	start, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"OK"}`, "end_turn"
	block := `{"type":"text","text":"OK"}`
	if t.call != nil {
		use := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":`, t.number, t.call.Tool)
		start, block, stop = use+"{}}", use+t.call.Input+"}", "tool_use"
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, mcpprobe.Quote(t.call.Input))
	}
	if !t.streamed {
		whole(w, fmt.Sprintf(`{%s,"content":[%s],"stop_reason":%q}`, head, block, stop))
		return
	}
	stream(w,
		`{"type":"message_start","message":{`+head+`,"content":[]}}`,
		`{"type":"content_block_start","index":0,"content_block":`+start+`}`,
		`{"type":"content_block_delta","index":0,"delta":`+delta+`}`,
		`{"type":"content_block_stop","index":0}`,
		fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q},%s}`, stop, usage),
		`{"type":"message_stop"}`,
	)
}

func replyResponses(w http.ResponseWriter, t turn) {
	item := fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","status":"completed",`+
		`"content":[{"type":"output_text","text":"OK","annotations":[]}]}`, t.number)
	if t.call != nil {
		kind, key := "function_call", "arguments"
		if t.call.Script {
			kind, key = "custom_tool_call", "input"
		}
		item = fmt.Sprintf(`{"type":%q,"call_id":"call_%d","name":%q,%q:%s}`, kind, t.number, t.call.Tool, key, mcpprobe.Quote(t.call.Input))
	}
	head := fmt.Sprintf(`"id":"resp_%d","object":"response","created_at":0,"model":%s`, t.number, mcpprobe.Quote(t.model))
	response := `{` + head + `,"status":"completed","output":[` + item + `],"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`
	if !t.streamed {
		whole(w, response)
		return
	}
	stream(w,
		`{"type":"response.created","response":{`+head+`,"output":[]}}`,
		`{"type":"response.output_item.added","output_index":0,"item":`+item+`}`,
		`{"type":"response.output_item.done","output_index":0,"item":`+item+`}`,
		`{"type":"response.completed","response":`+response+`}`,
	)
}

func replyChat(w http.ResponseWriter, t turn) {
	message, finish := `{"role":"assistant","content":"OK"}`, "stop"
	if t.call != nil {
		finish = "tool_calls"
		message = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]}`,
			t.number, t.call.Tool, mcpprobe.Quote(t.call.Input))
	}
	completion := func(object, key string) string {
		return fmt.Sprintf(`{"id":"chat_%d","object":%q,"created":0,"model":%s,"choices":[{"index":0,%q:%s,"finish_reason":%q}],`+
			`"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`, t.number, object, mcpprobe.Quote(t.model), key, message, finish)
	}
	if !t.streamed {
		whole(w, completion("chat.completion", "message"))
		return
	}
	stream(w, completion("chat.completion.chunk", "delta"), "[DONE]")
}

func replyGemini(w http.ResponseWriter, t turn) {
	part := `{"text":"OK"}`
	if t.call != nil {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, t.call.Tool, t.call.Input)
	}
	stream(w, `{"candidates":[{"content":{"role":"model","parts":[`+part+`]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}`)
}
