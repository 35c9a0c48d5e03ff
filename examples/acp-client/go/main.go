// A small ACP client: it starts `pando acp`, sends one prompt, and prints the reply as it arrives.
//
// Usage: acp-client [-yes] PROMPT
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
)

type object = map[string]any

// message has the fields that this client reads, of every kind of message.
type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Update struct {
			SessionUpdate, Kind, Title string
			Content                    json.RawMessage
		}
		ToolCall struct{ Title string }
		Options  []struct{ OptionID, Kind, Name string }
	}
	Result result
	Error  *struct{ Message string }
}

type result struct{ SessionID, StopReason string }

// agent speaks JSON-RPC with an agent process, a message a line.
type agent struct {
	in      *json.Encoder
	out     *json.Decoder
	approve bool
	lastID  int
}

func (a *agent) send(fields object) error {
	fields["jsonrpc"] = "2.0"
	return a.in.Encode(fields)
}

// call sends a request, and serves the agent's own messages until the reply comes.
func (a *agent) call(method string, params object) (result, error) {
	a.lastID++
	err := a.send(object{"id": a.lastID, "method": method, "params": params})
	for err == nil {
		var m message
		switch err = a.out.Decode(&m); {
		case err != nil:
		case m.Method != "":
			err = a.serve(m)
		case m.Error != nil:
			err = errors.New(m.Error.Message)
		default:
			return m.Result, nil
		}
	}
	return result{}, fmt.Errorf("%s: %w", method, err)
}

func (a *agent) serve(m message) error {
	switch update := m.Params.Update; {
	case update.SessionUpdate == "agent_message_chunk":
		var content struct{ Text string }
		err := json.Unmarshal(update.Content, &content)
		fmt.Print(content.Text)
		return err
	case update.SessionUpdate == "tool_call":
		fmt.Fprintf(os.Stderr, "[%s] %s\n", update.Kind, update.Title)
	case m.Method == "session/request_permission":
		return a.send(object{"id": m.ID, "result": object{"outcome": a.decide(m)}})
	case m.ID != nil:
		return a.send(object{"id": m.ID, "error": object{"code": -32601, "message": "Method not found"}})
	}
	return nil
}

func (a *agent) decide(request message) object {
	kind := "reject_once"
	if a.approve {
		kind = "allow_once"
	}
	for _, option := range request.Params.Options {
		if option.Kind == kind {
			fmt.Fprintf(os.Stderr, "[%s] %s\n", option.Name, request.Params.ToolCall.Title)
			return object{"outcome": "selected", "optionId": option.OptionID}
		}
	}
	return object{"outcome": "cancelled"}
}

func (a *agent) prompt(text string) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if _, err := a.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{}}); err != nil {
		return err
	}
	session, err := a.call("session/new", object{"cwd": cwd, "mcpServers": []any{}})
	if err != nil {
		return err
	}
	blocks := []object{{"type": "text", "text": text}}
	turn, err := a.call("session/prompt", object{"sessionId": session.SessionID, "prompt": blocks})
	fmt.Println()
	if err == nil && turn.StopReason != "end_turn" {
		return fmt.Errorf("stopped: %s", turn.StopReason)
	}
	return err
}

func run(text string, approve bool) error {
	program := os.Getenv("PANDO")
	if program == "" {
		program = "pando"
	}
	process := exec.Command(program, "acp")
	process.Stderr = os.Stderr
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	// Closing stdin is what ends the agent.
	defer process.Wait()
	defer stdin.Close()
	return (&agent{in: json.NewEncoder(stdin), out: json.NewDecoder(stdout), approve: approve}).prompt(text)
}

func main() {
	approve := flag.Bool("yes", false, "allow whatever the agent asks to do")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: acp-client [-yes] PROMPT")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *approve); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
