package policy

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/patch"
)

// toolDecoder is the one place that knows tools by name: Copilot CLI's, their
// PascalCase forms, and VS Code's.
func toolDecoder(name string) func(*arguments) Call {
	switch name {
	case "bash":
		return script(Bash)
	case "powershell", "PowerShell":
		return script(PowerShell)
	case "Bash", "shell", "run_in_terminal", "runInTerminal", "runTerminalCommand":
		// These names stand for whichever shell the system has.
		if runtime.GOOS == "windows" {
			return script(PowerShell)
		}
		return script(Bash)
	case "view", "Read", "read_file", "readFile":
		return view
	case "create", "Write", "create_file", "createFile":
		return create
	case "edit", "Edit", "apply_patch", "replace_string_in_file", "multi_replace_string_in_file",
		"insert_edit_into_file", "editFiles", "edit_notebook_file":
		return edit
	case "str_replace_editor":
		return editorCommand
	case "grep", "rg", "Grep":
		return grep
	case "grep_search":
		return workspaceSearch
	case "task", "Task", "Agent", "runSubagent":
		return delegate
	}
	return nil
}

// DecodeCall says what a tool would do with these arguments in the folder dir.
func DecodeCall(name, raw gjson.Result, dir string) (Call, error) {
	if name.Str == "" {
		return Call{}, errors.New("it names no tool")
	}
	decode := toolDecoder(name.Str)
	if decode == nil {
		return Call{}, nil
	}
	args := &arguments{dir: dir}
	switch {
	case raw.IsObject():
		args.Object = jsontext.Members(raw)
	case raw.Type != gjson.String:
		args.err = errors.New("they are missing, or neither an object nor a string")
	case (name.Str == "apply_patch" || name.Str == "Edit") && patch.Is(raw.Str):
		return args.patch(raw.Str), nil
	default:
		args.Object, args.err = jsontext.Parse(raw.Str)
	}
	call := decode(args)
	if args.err != nil {
		return Call{}, fmt.Errorf("the arguments of %s cannot be read: %w", name.Str, args.err)
	}
	return call, nil
}

// arguments reads a tool's arguments and remembers the first of a wrong type.
// A missing one is no error: the host then refuses the call itself.
type arguments struct {
	jsontext.Object
	dir string
	err error
}

func (a *arguments) text(keys ...string) string {
	value := a.Get(keys...)
	if value.Exists() && value.Type != gjson.String && a.err == nil {
		a.err = fmt.Errorf("%q is not a string", keys[0])
	}
	return value.Str
}

func (a *arguments) resolve(path string) string {
	if path == "" {
		return ""
	}
	return fspath.Resolve(a.dir, path)
}

func (a *arguments) path() string {
	return a.resolve(a.text("path", "filePath", "file_path"))
}

// paths accepts a list or a single string.
func (a *arguments) paths(keys ...string) []string {
	var paths []string
	for _, item := range a.Get(keys...).Array() {
		if item.Str != "" {
			paths = append(paths, a.resolve(item.Str))
		}
	}
	return paths
}

func (a *arguments) patch(text string) Call {
	var call Call
	for _, file := range patch.Parse(text) {
		call.Writes = append(call.Writes, Write{
			Op:   [...]WriteOp{patch.Add: Create, patch.Update: Edit, patch.Delete: Delete}[file.Op],
			Path: a.resolve(file.Path), MoveTo: a.resolve(file.MoveTo),
			Added: file.Added, Removed: file.Removed,
		})
	}
	return call
}

func script(dialect Dialect) func(*arguments) Call {
	return func(a *arguments) Call {
		if text := a.text("command"); text != "" {
			return Call{Script: &Script{dialect, text}}
		}
		return Call{}
	}
}

func view(a *arguments) Call {
	if path := a.path(); path != "" {
		return Call{Reads: []string{path}}
	}
	return Call{}
}

func create(a *arguments) Call {
	if path := a.path(); path != "" {
		return Call{Writes: []Write{{Op: Create, Path: path, Added: a.text("file_text", "content")}}}
	}
	return Call{}
}

func edit(a *arguments) Call {
	call := a.patch(a.text("input", "patch"))
	if path := a.path(); path != "" {
		call.Writes = append(call.Writes, Write{
			Op: Edit, Path: path,
			Added:   a.Get("new_str", "newString", "new_string", "code", "newCode").String(),
			Removed: a.text("old_str", "oldString", "old_string"),
		})
	}
	for _, path := range a.paths("files") {
		call.Writes = append(call.Writes, Write{Op: Edit, Path: path})
	}
	for _, replacement := range a.Get("replacements").Array() {
		one := &arguments{Object: jsontext.Members(replacement), dir: a.dir}
		call.Writes = append(call.Writes, edit(one).Writes...)
		a.err = errors.Join(a.err, one.err)
	}
	return call
}

func editorCommand(a *arguments) Call {
	switch a.text("command") {
	case "view":
		return view(a)
	case "create":
		return create(a)
	default:
		return edit(a)
	}
}

func grep(a *arguments) Call {
	paths := a.paths("paths", "path")
	if len(paths) == 0 {
		paths = []string{a.dir}
	}
	return Call{Search: &Search{Paths: paths, Glob: a.Get("glob").Str, ShowsLines: a.text("output_mode") == "content"}}
}

func workspaceSearch(a *arguments) Call {
	return Call{Search: &Search{Paths: []string{a.dir}, Glob: a.text("includePattern"), ShowsLines: true}}
}

func delegate(a *arguments) Call {
	return Call{Delegation: &Delegation{AgentType: a.text("agent_type", "subagent_type", "agentName"), Prompt: a.text("prompt"), Background: a.text("mode") == "background"}}
}
