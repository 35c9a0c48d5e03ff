#!/usr/bin/env python3
"""A small ACP client: starts `pando acp`, sends one prompt, and prints the reply as it arrives.

Usage: client.py [--yes] PROMPT
"""

import argparse
import itertools
import json
import os
import subprocess
import sys


class Agent:
    """JSON-RPC with an agent process, a message a line."""

    def __init__(self, command, approve):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.approve = approve
        self.ids = itertools.count(1)

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def call(self, method, **params):
        """Sends a request, and serves the agent's own messages until the reply comes."""
        request = next(self.ids)
        self.send(id=request, method=method, params=params)
        for line in self.process.stdout:
            message = json.loads(line)
            if "method" in message:
                self.serve(message)
            elif "error" in message:
                raise RuntimeError(message["error"]["message"])
            elif message["id"] == request:
                return message["result"]
        raise RuntimeError("the agent has ended")

    def serve(self, message):
        params = message.get("params", {})
        if message["method"] == "session/update":
            show(params["update"])
        elif message["method"] == "session/request_permission":
            kind = "allow_once" if self.approve else "reject_once"
            option = next(each for each in params["options"] if each["kind"] == kind)
            print(f"[{option['name']}] {params['toolCall']['title']}", file=sys.stderr)
            self.send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": option["optionId"]}})
        elif "id" in message:
            self.send(id=message["id"], error={"code": -32601, "message": "Method not found"})

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def show(update):
    if update["sessionUpdate"] == "agent_message_chunk":
        print(update["content"].get("text", ""), end="", flush=True)
    elif update["sessionUpdate"] == "tool_call":
        print(f"[{update['kind']}] {update['title']}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description="Send one prompt to Pando over ACP.")
    parser.add_argument("--yes", action="store_true", help="allow whatever the agent asks to do")
    parser.add_argument("prompt")
    args = parser.parse_args()
    agent = Agent([os.environ.get("PANDO", "pando"), "acp"], args.yes)
    try:
        agent.call("initialize", protocolVersion=1, clientCapabilities={})
        session = agent.call("session/new", cwd=os.getcwd(), mcpServers=[])["sessionId"]
        result = agent.call("session/prompt", sessionId=session, prompt=[{"type": "text", "text": args.prompt}])
    except RuntimeError as error:
        sys.exit(f"error: {error}")
    finally:
        agent.close()
    print()
    if result["stopReason"] != "end_turn":
        sys.exit(f"stopped: {result['stopReason']}")


if __name__ == "__main__":
    main()
