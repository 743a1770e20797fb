package runner

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// stored opens testdata/format1.json, which is run state as that format has it, and must never be rewritten.
func stored(t *testing.T, model *copilottest.Model) (*testrepo.Home, *Runner) {
	t.Helper()
	cli, server := copilottest.Path(t), httptest.NewServer(model)
	t.Cleanup(server.Close)
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for _, pair := range append(copilottest.Session{Home: h}.Command(cli, server.URL).Env, "COPILOT_CLI_PATH="+cli) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	content, err := os.ReadFile("testdata/format1.json")
	c, openErr := crew.Open(h.App, crew.User)
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	h.Write(".git/crew/tasks/001-paint.json", strings.NewReplacer("/home/dev", h.Dir, "HEAD", strings.TrimSpace(h.Git("rev-parse", "HEAD"))).Replace(string(content)))
	h.Write(".git/crew/texts/001-paint.prompt.md", "Paint the shed.")
	r := New(c)
	r.Linger, r.Patience = 0, 100*time.Millisecond
	return h, r
}

func run(t *testing.T, r *Runner, change func(*task.Task), want task.State) *task.Task {
	t.Helper()
	if _, err := r.Crew.Store.Update("001-paint", func(t *task.Task) error { change(t); return nil }); err != nil {
		t.Fatal(err)
	}
	if err := r.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	got, err := r.Crew.Store.Load("001-paint")
	if err != nil || got.State != want {
		t.Fatalf("want %s, got %+v, %v", want, got, err)
	}
	return got
}

func TestAQuestionThatWaitsLongNeedsNoProcess(t *testing.T) {
	model := copilottest.NewModel(copilottest.Tool("ask_user", "question", "Which colour?"), copilottest.Tool("create", "path", "shed.txt", "file_text", "green"))
	h, r := stored(t, model)
	run(t, r, func(*task.Task) {}, task.Asking)
	done := run(t, r, func(t *task.Task) { t.Question.Answer, t.State = "green", task.Queued }, task.Done)
	for _, text := range []string{"Paint the shed.", "Use a brush.", "The door is done.", "The answer: green"} {
		if count := model.Count(text); count != 1 {
			t.Errorf("the model heard %q %d times", text, count)
		}
	}
	if done.Usage.Credits < 2.5 || done.Labels[0] != "garden" || h.Git("show", done.Branch+":shed.txt") != "green" {
		t.Errorf("%+v", done)
	}
}

func TestTheWorkerIsToldOfACommandThatNeverEnds(t *testing.T) {
	model := copilottest.NewModel(copilottest.Tool("create", "path", "shed.txt", "file_text", "green"),
		copilottest.Tool("bash", "command", "sleep 300", "description", "serve", "mode", "async"))
	_, r := stored(t, model)
	r.Grace = time.Second
	if run(t, r, func(*task.Task) {}, task.Done); model.Count("has been stopped:\n\nsleep 300") != 1 {
		t.Error("the worker was not told once")
	}
}

func TestATaskGoesToNoOtherProvider(t *testing.T) {
	model := copilottest.NewModel()
	_, r := stored(t, model)
	if failed := run(t, r, func(t *task.Task) { t.Provider = "models.example" }, task.Failed); !strings.Contains(failed.Reason, "models.example") || model.Heard("shed") {
		t.Error(failed.Reason)
	}
}

func TestATaskThatKeepsCrashingFails(t *testing.T) {
	_, r := stored(t, copilottest.NewModel())
	run(t, r, func(t *task.Task) { t.State, t.Progress.Crashes = task.Running, maxCrashes }, task.Failed)
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	output := new(ends)
	for _, piece := range []string{"first\n", strings.Repeat("filler\n", 100_000), "last\n"} {
		_, _ = output.Write([]byte(piece))
	}
	if got := output.String(); !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || len(got) > headSize+tailSize+100 {
		t.Errorf("%d bytes: %.50s", len(got), got)
	}
}
