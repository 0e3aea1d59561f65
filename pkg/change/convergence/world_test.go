package convergence_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// daemon is the input of create that says that a resource is not up until it is started.
	daemon = "daemon"
	// spoilt is what a setting holds from when a script begins until it succeeds.
	spoilt = "spoilt"
)

// world is what scripts have made. It learns only what an agent would: tasks,
// and the blobs that they name. A script takes effect in part as it begins, and
// in full as it succeeds, so one that fails leaves damage to be repaired.
type world struct {
	files     map[string]string
	manifests map[string]*modelv1.Manifest
	// Resources go by instance, and connections by their two ends.
	resources   map[string]*thing
	connections map[ends]*thing
}

type ends struct{ source, target string }

// thing is a resource or a connection.
type thing struct {
	host, queue string
	// identity is what its create gave back.
	identity string
	settings map[string]string
	// done has the operations that have begun and have not been undone.
	done map[string]*effect
}

type effect struct {
	whole bool
	// undos has the scripts that may undo it: those that came with an attempt at it.
	undos []string
}

// job is a task as a script sees it.
type job struct {
	*modelv1.Task
	operation, script, undo string
	variables, settings     map[string]string
}

func newWorld() *world {
	return &world{
		files: map[string]string{}, manifests: map[string]*modelv1.Manifest{},
		resources: map[string]*thing{}, connections: map[ends]*thing{},
	}
}

func newThing() *thing { return &thing{settings: map[string]string{}, done: map[string]*effect{}} }

func (t *thing) has(operation string) bool { return t != nil && t.done[operation] != nil }

func (t *thing) whole(operation string) bool { return t.has(operation) && t.done[operation].whole }

func (t *thing) up() bool { return t.whole("create") && (t.settings[daemon] == "" || t.whole("start")) }

func (t *thing) attached() bool { return t.has("add_target") || t.has("add_source") }

func (j *job) instance() string { return j.variables["INSTANCE"] }

func (j *job) ends() ends { return ends{j.variables["SOURCE"], j.variables["TARGET"]} }

// read finds a task's script by its manifest. Tutti's own steps have none.
func (w *world) read(task *modelv1.Task) (*job, error) {
	j := &job{Task: task, variables: map[string]string{}, settings: map[string]string{}}
	if task.GetFile() == "" {
		return j, nil
	}
	content := func(file string) string {
		files := w.manifests[task.GetManifest()].GetFiles()
		if i := slices.IndexFunc(files, func(f *modelv1.File) bool { return f.GetPath() == file }); i >= 0 {
			return w.files[files[i].GetDigest()]
		}
		return ""
	}
	if j.script = content(task.GetFile()); j.script == "" {
		return nil, fmt.Errorf("its working directory has no %s", task.GetFile())
	}
	j.operation, _, _ = strings.Cut(j.script, " ")
	j.undo = content(path.Join(path.Dir(task.GetFile()), undos[j.operation]+".sh"))
	for name, input := range task.GetInputs() {
		switch text := value.String(input); {
		case name == strings.ToUpper(name):
			j.variables[name] = text
		case value.IsNull(input) && !strings.ContainsAny(name, "0123456789"):
			return nil, fmt.Errorf("its input %s has no value", name)
		case !strings.ContainsAny(name, "0123456789"): // The rest are about other instances.
			j.settings[name] = text
		}
	}
	// These two never run in a deploy, so their own text leaves no mark.
	if j.operation != "modify" && j.operation != "target_changed" && doOf(j.operation) == "" {
		j.settings[j.operation+"_script"] = j.script
	}
	return j, nil
}

// doOf returns the operation that an operation undoes, if any.
func doOf(operation string) string {
	for do, undo := range undos {
		if undo == operation {
			return do
		}
	}
	return ""
}

// begin returns an error if the script should not be running now.
func (w *world) begin(j *job) error {
	if j.script == "" {
		return nil
	}
	find := w.resourceFor
	if j.instance() == "" {
		find = w.connectionFor
	}
	t, err := find(j)
	if err != nil {
		return err
	}
	if do := doOf(j.operation); do != "" {
		if of := w.resources[cmp.Or(j.instance(), j.ends().target)]; of.identity != "" && of.identity != j.variables["IDENTITY"] {
			return fmt.Errorf("it is given the identity %q, not %q", j.variables["IDENTITY"], of.identity)
		}
		return t.beginToUndo(do, j)
	}
	if undos[j.operation] != "" {
		if t.whole(j.operation) {
			return errors.New("it has been done already")
		}
		if !t.has(j.operation) {
			t.done[j.operation] = &effect{}
		}
		t.done[j.operation].undos = append(t.done[j.operation].undos, j.undo)
	}
	t.forget(j.operation)
	for name, setting := range j.settings {
		if t.settings[name] != setting {
			t.settings[name] = spoilt
		}
	}
	return nil
}

func (t *thing) beginToUndo(do string, j *job) error {
	switch {
	case !t.has(do):
		return fmt.Errorf("there is no %s to undo", do)
	case !slices.Contains(t.done[do].undos, j.script):
		return fmt.Errorf("it is the script %q, but its %s came with %q", j.script, do, t.done[do].undos)
	}
	t.done[do].whole = false
	return nil
}

// forget drops the settings that only one operation makes.
func (t *thing) forget(operation string) {
	maps.DeleteFunc(t.settings, func(name, _ string) bool { return strings.HasPrefix(name, operation+"_") })
}

func (w *world) resourceFor(j *job) (*thing, error) {
	id, queue := j.instance(), address.QueueOf(j.GetQueue()).String()
	host := j.variables["HOST"]
	if strings.HasPrefix(host, poolPrefix) {
		host += id[strings.LastIndex(id, "_"):]
	} else if host != "" {
		host += "_0"
	}
	if j.operation == "create" && w.resources[id] == nil {
		w.resources[id] = newThing()
		w.resources[id].host, w.resources[id].queue = host, queue
	}
	switch t := w.resources[id]; {
	case t == nil:
		return nil, errors.New("the resource does not exist")
	case t.host != host || t.queue != queue:
		return nil, fmt.Errorf("it runs on %q at %s, but the resource is on %q at %s", host, queue, t.host, t.queue)
	case host != "" && !w.resources[host].whole("create"):
		return nil, fmt.Errorf("its host %s is gone", host)
	case j.operation == "delete":
		return t, w.checkUnused(id)
	case j.operation != "create" && j.operation != "stop" && !t.whole("create"):
		return nil, errors.New("the resource is only partly there")
	default:
		return t, nil
	}
}

func (w *world) checkUnused(id string) error {
	if w.resources[id].has("start") {
		return errors.New("the resource has not been stopped")
	}
	for guest, t := range w.resources {
		if t.host == id {
			return fmt.Errorf("it still hosts %s", guest)
		}
	}
	for e, t := range w.connections {
		if t.attached() && (e.source == id || e.target == id) {
			return fmt.Errorf("%s is still connected to %s", e.source, e.target)
		}
	}
	return nil
}

func (w *world) connectionFor(j *job) (*thing, error) {
	e := j.ends()
	source, target := w.resources[e.source], w.resources[e.target]
	var sound bool
	switch {
	case strings.HasSuffix(j.operation, "configure_source"):
		sound = source.whole("create")
	case strings.HasSuffix(j.operation, "configure_target"):
		sound = target.whole("create")
	case strings.HasPrefix(j.operation, "add_"):
		sound = source.up() && target.up()
	default:
		sound = source.whole("create") && target.whole("create")
	}
	switch {
	case !sound:
		return nil, errors.New("one of its ends is gone or down")
	case j.operation == "target_changed" && !w.connections[e].attached():
		return nil, errors.New("there is no such connection")
	case w.connections[e] == nil:
		w.connections[e] = newThing()
	}
	return w.connections[e], nil
}

// succeed returns the script's outputs, which depend on all that only it is given.
func (w *world) succeed(j *job) map[string][]byte {
	t := w.resources[j.instance()]
	if j.instance() == "" {
		t = w.connections[j.ends()]
	}
	if t == nil {
		return nil
	}
	if do := doOf(j.operation); do != "" {
		delete(t.done, do)
		t.forget(do)
		w.sweep(j)
		return nil
	}
	if t.has(j.operation) {
		t.done[j.operation].whole = true
	}
	maps.Copy(t.settings, j.settings)
	if outputs[j.operation] == "" {
		return nil
	}
	own := maps.Clone(j.settings)
	maps.DeleteFunc(own, func(name, _ string) bool { return !strings.HasPrefix(name, j.operation+"_") })
	result := digest.Of(fmt.Append(nil, j.instance(), own))[:13]
	if j.operation == "create" {
		t.identity = result
	}
	return map[string][]byte{"RESULT": []byte(result)}
}

// sweep removes what an undo has left nothing of. What was only prepared for a connection goes with its end.
func (w *world) sweep(j *job) {
	if id := j.instance(); j.operation == "delete" {
		delete(w.resources, id)
		for e, t := range w.connections {
			for end, side := range map[string]string{e.source: "source", e.target: "target"} {
				if end == id {
					t.forget("pre_configure_" + side)
					t.forget("post_configure_" + side)
				}
			}
		}
	} else if id == "" && !w.connections[j.ends()].attached() {
		delete(w.connections, j.ends())
	}
}

// inventory describes all that exists, in a form that two worlds can be compared by.
func (w *world) inventory() map[string]map[string]string {
	all := map[string]map[string]string{}
	describe := func(name string, t *thing) {
		all[name] = maps.Clone(t.settings)
		all[name]["place"] = t.host + " " + t.queue
		for operation, effect := range t.done {
			all[name][operation] = fmt.Sprint("whole: ", effect.whole)
		}
	}
	for id, t := range w.resources {
		describe(id, t)
	}
	for e, t := range w.connections {
		if t.attached() {
			describe(e.source+" to "+e.target, t)
		}
	}
	return all
}
