package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/copilottest"
)

const crewSize = 8

// crew needs Linux's /proc.
func (b *bench) crew() {
	cli, err := copilottest.Copilot()
	if err != nil {
		fmt.Println("\ncrew is not measured:", err)
		return
	}
	b.crewMemory(cli)
	for _, tasks := range []int{1000, 10_000} {
		b.inProject(func() { b.crewVerbs(cli, tasks) })
	}
}

func (b *bench) crewCommand(cli, url string, args ...string) *exec.Cmd {
	cmd := b.Command(b.program("crew"), args...)
	cmd.Env = copilottest.Session{Home: b.Home, Env: []string{"COPILOT_CLI_PATH=" + cli}}.Command(cli, url).Env
	return cmd
}

func (b *bench) crewStore() task.Store { return task.Store(b.Path(".git/crew")) }

// holdAgents has each agent take a few steps, and calls measure while all of them wait for the model.
func (b *bench) holdAgents(start func(url, prompt string), measure func(url string)) {
	models, held, release := copilottest.Models{}, make(chan bool, crewSize), make(chan bool)
	for i := range crewSize {
		model := copilottest.NewModel(copilottest.Tool("view", "path", "README.md"), copilottest.Bash("git status"),
			copilottest.Tool("create", "path", fmt.Sprint("agent", i, ".txt"), "file_text", b.source(4<<10)))
		requests := 0
		models[fmt.Sprint("agent ", i)] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests++; requests == 4 {
				held <- true
				<-release
			}
			model.ServeHTTP(w, r)
		})
	}
	server := httptest.NewServer(models)
	defer server.Close()
	for prompt := range models {
		start(server.URL, prompt)
	}
	for range crewSize {
		select {
		case <-held:
		case <-time.After(2 * time.Minute):
			b.Fatal("an agent did not take its steps")
		}
	}
	time.Sleep(2 * time.Second)
	measure(server.URL)
	close(release)
	b.crewStore().AwaitNoRunner()
}

// homeMemory sums over all processes of the scratch home. PSS counts a page that several share once.
func (b *bench) homeMemory() (rss, pss float64, processes int) {
	for _, dir := range b.Processes() {
		rollup, _ := os.ReadFile(dir + "/smaps_rollup")
		rss, pss, processes = rss+megabytes(string(rollup), "Rss"), pss+megabytes(string(rollup), "Pss"), processes+1
	}
	return rss, pss, processes
}

// timeOnCPU sums over the threads of a process.
func timeOnCPU(pid int) (total time.Duration) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		first, _, _ := strings.Cut(string(content), " ")
		nanoseconds, _ := strconv.Atoi(first)
		total += time.Duration(nanoseconds)
	}
	return total
}

func (b *bench) crewMemory(cli string) {
	fmt.Printf("\n%-58s %8s %8s %8s\n", "eight agents in mid-task", "RSS MB", "PSS MB", "procs")
	var sums [][2]float64
	sum := func(name string) {
		rss, pss, processes := b.homeMemory()
		sums = append(sums, [2]float64{rss, pss})
		fmt.Printf("  %-56s %8.0f %8.0f %8d\n", name, rss, pss, processes)
	}
	var agents []*exec.Cmd
	b.holdAgents(func(url, prompt string) {
		agents = append(agents, copilottest.Session{Home: b.Home}.Command(cli, url, "-p", prompt))
		b.must(agents[len(agents)-1].Start())
	}, func(string) { sum("copilot -p, eight times") })
	for _, agent := range agents {
		_ = agent.Wait() // The model's server may have closed on its last request.
	}
	b.holdAgents(func(url, prompt string) { b.must(b.crewCommand(cli, url, "add", prompt).Run()) }, func(url string) {
		sum("crew: the runner and its Copilot")
		for i, name := range []string{"RSS", "PSS"} {
			part := sums[1][i] / sums[0][i]
			fmt.Printf("  crew holds %.2f of the %s%s\n", part, name, outcome("≤ 1/3", part <= 1.0/3))
		}
		wait := b.crewCommand(cli, url, "wait")
		wait.Stdout = io.Discard
		b.must(wait.Start())
		time.Sleep(time.Second)
		before := timeOnCPU(wait.Process.Pid)
		time.Sleep(10 * time.Second)
		used := timeOnCPU(wait.Process.Pid) - before
		fmt.Printf("  crew wait uses %v of CPU in 10 s%s\n", used, outcome("none", before > 0 && used == 0))
		go func() { _ = wait.Wait() }()
	})
}

// crewVerbs copies the run state of one real task.
func (b *bench) crewVerbs(cli string, tasks int) {
	server := httptest.NewServer(copilottest.Models{})
	defer server.Close()
	verb := func(name string, args ...string) *row {
		return &row{name: "crew " + name, stops: new(false), start: func(int) *exec.Cmd { return b.crewCommand(cli, server.URL, args...) }}
	}
	b.must(verb("", "add", "Make the parser accept trailing commas in lists\n\n"+b.source(4<<10), "--check", "test -d src", "--allow", "go test").start(0).Run())
	b.must(verb("", "wait").start(0).Run())
	b.crewStore().AwaitNoRunner()
	ids, err := b.crewStore().IDs()
	b.must(err)
	for i := 2; i <= tasks; i++ {
		id := fmt.Sprintf("%03d%s", i, ids[0][3:])
		for _, name := range []string{"tasks/%s.json", "board/%s.md"} {
			b.Write(".git/crew/"+fmt.Sprintf(name, id), strings.ReplaceAll(b.Read(".git/crew/"+fmt.Sprintf(name, ids[0])), ids[0], id))
		}
	}
	list := verb("list", "list")
	if tasks == 1000 {
		list.target = 30
	}
	title := fmt.Sprint(tasks, " tasks")
	b.table(title, 15, list, verb("list --json", "list", "--json"), verb("show", "show", "1"), verb("wait, for one that is done", "wait", "1"),
		verb("board", "board"), verb("board roll-up", "board", "roll-up"), verb("board new", "board", "new", "A card"))
	add := verb("add", "add", "Another")
	add.before = func(int) { b.crewStore().AwaitNoRunner() }
	b.table(title+", and no runner", 3, add)
	b.crewStore().AwaitNoRunner()
}
