// Package journal is an agent's durable memory of which tasks it has started,
// how they ended, and which results have been accepted.
//
// It is an append-only file of sealed records, so that a start or a result costs
// one sync. The file is rewritten from time to time, and a task that is over
// then takes a few bytes.
package journal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/address"
	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

const (
	format = 1
	// slack is how many needless records may gather, and slow down Open.
	slack = 2048
)

// Journal is safe for concurrent use. The caller keeps other processes away.
type Journal struct {
	id string

	// swap is held for reading while the file is synced, and for writing while
	// it is replaced. It is taken before mu.
	swap sync.RWMutex
	// syncing is held for each sync, and guards how many Puts the last good and
	// the last failed sync covered. It is taken between swap and mu.
	syncing        sync.Mutex
	synced, failed uint64
	failure        error

	mu          sync.Mutex
	file        *file
	puts        uint64
	deployments map[string]*deployment // by uid
	pending     map[address.Task]*journalv1.Entry
}

type deployment struct {
	name     *modelv1.DeploymentName
	reported map[attempt]struct{}
}

// attempt is a task's run, ticket and attempt.
type attempt [3]uint32

func attemptOf(id *modelv1.TaskId) attempt {
	return attempt{id.GetRun(), id.GetTicket(), id.GetAttempt()}
}

// Open reads the journal at path, or makes one.
func Open(path string, key *seal.Key) (*Journal, error) {
	j := &Journal{
		file:        &file{path: path, key: key},
		deployments: map[string]*deployment{},
		pending:     map[address.Task]*journalv1.Entry{},
	}
	err := j.file.open(j.apply)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) {
		// What is missing may be a start. A new id makes the orchestrator treat
		// the tasks that it had handed out as unknown, and not repeat them.
		j.id = rand.Text()
		err = j.rewrite()
	}
	if err != nil {
		j.Close()
		return nil, fmt.Errorf("open the journal %s: %w", path, err)
	}
	return j, nil
}

// ID changes only if the journal has lost something.
func (j *Journal) ID() string { return j.id }

// Pending returns the tasks whose results have not been accepted.
func (j *Journal) Pending() []*journalv1.Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Collect(maps.Values(j.pending))
}

// Reported tells whether a task's result has been accepted.
func (j *Journal) Reported(id *modelv1.TaskId) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	d := j.deployments[id.GetUid()]
	if d == nil {
		return false
	}
	_, ok := d.reported[attemptOf(id)]
	return ok
}

// Deployments returns the name of every deployment in the journal, by uid.
func (j *Journal) Deployments() map[string]*modelv1.DeploymentName {
	j.mu.Lock()
	defer j.mu.Unlock()
	names := make(map[string]*modelv1.DeploymentName, len(j.deployments))
	for uid, d := range j.deployments {
		names[uid] = d.name
	}
	return names
}

// Remember adds a task's deployment to Deployments. It does not sync.
func (j *Journal) Remember(id *modelv1.TaskId) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.deployments[id.GetUid()] != nil {
		return nil
	}
	return j.append(deploymentRecord(id.GetDeployment(), id.GetUid(), nil))
}

// Put records a start or a result, and syncs it.
func (j *Journal) Put(entry *journalv1.Entry) error {
	j.swap.RLock()
	defer j.swap.RUnlock()
	j.mu.Lock()
	err := j.append(&journalv1.Record{Kind: &journalv1.Record_Entry{Entry: entry}})
	j.puts++
	put := j.puts
	j.mu.Unlock()
	if err != nil {
		return err
	}
	return j.syncThrough(put)
}

// syncThrough lets the Puts that arrive during one sync share the next.
func (j *Journal) syncThrough(put uint64) error {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	if j.failed >= put {
		return j.failure
	}
	if j.synced >= put {
		return nil
	}
	j.mu.Lock()
	written := j.puts
	j.mu.Unlock()
	if err := j.file.sync(); err != nil {
		// Linux reports a lost write once, so a second sync would seem to succeed.
		j.failed, j.failure = written, err
		return err
	}
	j.synced = written
	return nil
}

// MarkReported reduces a task to a tombstone. It does not sync: if the mark is
// lost, the result is reported again.
func (j *Journal) MarkReported(id *modelv1.TaskId) error {
	j.mu.Lock()
	reported := attemptOf(id)
	err := j.append(deploymentRecord(id.GetDeployment(), id.GetUid(), reported[:]))
	bloated := j.file.records > 2*(len(j.deployments)+len(j.pending))+slack
	j.mu.Unlock()
	if err != nil || !bloated {
		return err
	}
	return j.Forget()
}

// Forget rewrites the file without anything of the given deployments.
func (j *Journal) Forget(uids ...string) error {
	j.swap.Lock()
	defer j.swap.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, uid := range uids {
		delete(j.deployments, uid)
	}
	maps.DeleteFunc(j.pending, func(task address.Task, _ *journalv1.Entry) bool { return j.deployments[task.UID] == nil })
	return j.rewrite()
}

// Close closes the file. Every Put has been synced already.
func (j *Journal) Close() { j.file.close() }

// append changes the state even if the disk is full, so that this process at
// least runs nothing twice.
func (j *Journal) append(record *journalv1.Record) error {
	return errors.Join(j.apply(record), j.file.append(record))
}

func (j *Journal) apply(record *journalv1.Record) error {
	switch kind := record.GetKind().(type) {
	case *journalv1.Record_Header:
		if kind.Header.GetFormat() != format {
			return fmt.Errorf("it has format %d, and this version of Tutti reads format %d", kind.Header.GetFormat(), format)
		}
		j.id = kind.Header.GetId()
	case *journalv1.Record_Deployment:
		uid := kind.Deployment.GetUid()
		d := j.deployment(kind.Deployment.GetName(), uid)
		for rest := kind.Deployment.GetReported(); len(rest) >= len(attempt{}); rest = rest[len(attempt{}):] {
			d.reported[attempt(rest)] = struct{}{}
			delete(j.pending, address.Task{UID: uid, Run: rest[0], Ticket: rest[1], Attempt: rest[2]})
		}
	case *journalv1.Record_Entry:
		id := kind.Entry.GetId()
		j.deployment(id.GetDeployment(), id.GetUid())
		j.pending[address.TaskOf(id)] = kind.Entry
	}
	return nil
}

func (j *Journal) deployment(name *modelv1.DeploymentName, uid string) *deployment {
	if j.deployments[uid] == nil {
		j.deployments[uid] = &deployment{name: name, reported: map[attempt]struct{}{}}
	}
	return j.deployments[uid]
}

func (j *Journal) rewrite() error {
	records := []*journalv1.Record{{Kind: &journalv1.Record_Header{Header: &journalv1.Header{Format: format, Id: j.id}}}}
	for uid, d := range j.deployments {
		var reported []uint32
		for task := range d.reported {
			reported = append(reported, task[:]...)
		}
		records = append(records, deploymentRecord(d.name, uid, reported))
	}
	for _, entry := range j.pending {
		records = append(records, &journalv1.Record{Kind: &journalv1.Record_Entry{Entry: entry}})
	}
	return j.file.replace(records)
}

func deploymentRecord(name *modelv1.DeploymentName, uid string, reported []uint32) *journalv1.Record {
	return &journalv1.Record{Kind: &journalv1.Record_Deployment{
		Deployment: &journalv1.Deployment{Name: name, Uid: uid, Reported: reported},
	}}
}
