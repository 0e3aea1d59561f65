// Package address gives deployments, queues and tasks comparable identities,
// each with one printed form and one encoding for NATS subjects and keys.
package address

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	// DefaultProject scopes a name that is given without a project.
	DefaultProject = "default"
	// MaxNameLength is the most characters in a deployment's or project's name.
	MaxNameLength = 100
)

// Deployment identifies a deployment.
type Deployment struct{ Project, Name string }

// ParseDeployment checks a name that came with a request.
func ParseDeployment(name *modelv1.DeploymentName) (Deployment, error) {
	project, err := ParseProject(name.GetProject())
	if err != nil {
		return Deployment{}, err
	}
	return Deployment{project, name.GetName()}, checkName("deployment", name.GetName())
}

// ParseProject checks a project's name, and supplies the default.
func ParseProject(project string) (string, error) {
	project = cmp.Or(project, DefaultProject)
	return project, checkName("project", project)
}

// CheckCatalogEntry checks the name of an entry of a catalog.
func CheckCatalogEntry(name string) error { return checkName("catalog entry", name) }

// CheckTokenName checks the name of an API token.
func CheckTokenName(name string) error { return checkName("token", name) }

func checkName(what, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return fault.Newf(fault.ErrInvalid, "a %s needs a name", what)
	case utf8.RuneCountInString(name) > MaxNameLength:
		return fault.Newf(fault.ErrInvalid, "a %s's name has at most %d characters", what, MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fault.Newf(fault.ErrInvalid, "the %s name %q is not printable text", what, name)
	}
	return nil
}

// Proto returns the name as requests carry it.
func (d Deployment) Proto() *modelv1.DeploymentName {
	return &modelv1.DeploymentName{Project: d.Project, Name: d.Name}
}

// Tokens returns two subject tokens: the project's and the name's.
func (d Deployment) Tokens() string { return Token(d.Project) + "." + Token(d.Name) }

// DeploymentIn reads the deployment whose Tokens end a subject.
func DeploymentIn(subject string) (Deployment, error) {
	tokens := strings.Split(strings.ReplaceAll(subject, "=", "%"), ".")
	if len(tokens) < 2 {
		return Deployment{}, fmt.Errorf("the subject %q names no deployment", subject)
	}
	project, projectErr := url.PathUnescape(tokens[len(tokens)-2])
	name, nameErr := url.PathUnescape(tokens[len(tokens)-1])
	return Deployment{project, name}, errors.Join(projectErr, nameErr)
}

func (d Deployment) String() string {
	if d.Project == DefaultProject {
		return d.Name
	}
	return d.Project + "/" + d.Name
}

// Queue identifies a host, a pool or a container runtime. Exactly one field is set.
type Queue struct{ Host, Pool, Runtime string }

// The queues that need no enrolment.
var (
	// LocalHost is the machine behind `--compute local`.
	LocalHost = Queue{Host: "local"}
	// LocalRuntime is the runtime of a template that names none.
	LocalRuntime = Queue{Runtime: "local"}
	// OrchestratorPool runs the operations that have no host.
	OrchestratorPool = Queue{Pool: "orchestrator"}
	// Providers has the calls to clouds. A deployment's owner makes them, and no agent may.
	Providers = Queue{Pool: "tutti.providers"}
)

// QueueOf returns the identity of a queue.
func QueueOf(q *modelv1.Queue) Queue {
	return Queue{Host: q.GetHost(), Pool: q.GetPool(), Runtime: q.GetRuntime()}
}

// Proto returns the queue as messages carry it.
func (q Queue) Proto() *modelv1.Queue {
	if q.Host != "" {
		return &modelv1.Queue{Kind: &modelv1.Queue_Host{Host: q.Host}}
	}
	if q.Runtime != "" {
		return &modelv1.Queue{Kind: &modelv1.Queue_Runtime{Runtime: q.Runtime}}
	}
	return &modelv1.Queue{Kind: &modelv1.Queue_Pool{Pool: q.Pool}}
}

// Tokens returns two subject tokens: the queue's kind and its name.
func (q Queue) Tokens() string {
	if q.Host != "" {
		return "host." + Token(q.Host)
	}
	if q.Runtime != "" {
		return "runtime." + Token(q.Runtime)
	}
	return "pool." + Token(q.Pool)
}

func (q Queue) String() string {
	if q.Host != "" {
		return "host " + q.Host
	}
	if q.Runtime != "" {
		return "runtime " + q.Runtime
	}
	return "pool " + q.Pool
}

// Task identifies one attempt at one step.
type Task struct {
	UID                  string
	Run, Ticket, Attempt uint32
}

// TaskOf returns the identity of a task.
func TaskOf(id *modelv1.TaskId) Task {
	return Task{id.GetUid(), id.GetRun(), id.GetTicket(), id.GetAttempt()}
}

// String is safe as a file name and as a key.
func (t Task) String() string {
	return fmt.Sprintf("%s-%d-%d-%d", Token(t.UID), t.Run, t.Ticket, t.Attempt)
}

// Token encodes any text as one token of a NATS subject, a key or a file name.
// Letters, digits, "-" and "_" stand for themselves; any other byte is "=" and
// two hexadecimal digits, and empty text is "=".
func Token(text string) string {
	if text == "" {
		return "="
	}
	var token strings.Builder
	for _, b := range []byte(text) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '-' || b == '_' {
			token.WriteByte(b)
		} else {
			fmt.Fprintf(&token, "=%02X", b)
		}
	}
	return token.String()
}
