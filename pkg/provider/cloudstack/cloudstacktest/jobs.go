package cloudstacktest

import (
	"cmp"
	"slices"
)

// Time passes in requests. A job ends when it is polled for the second time, or after
// so many requests, so that one from before a crash is met in flight.
const jobPolls, jobRequests = 2, 6

type job struct {
	id              string
	subject         *object
	work            func() fields
	polls, requests int
	result          fields
}

// begin queues work on an object, which may be nil.
func (c *Cloud) begin(r request, subject *object, work func() fields) fields {
	j := &job{id: cmp.Or(r["customjobid"], newID()), subject: subject, work: work}
	if c.jobs[j.id] != nil {
		return failure(431, "UUID: %s already exists so can't create/update with custom id", j.id)
	}
	c.jobs[j.id], c.pending = j, append(c.pending, j)
	if subject == nil {
		return fields{"jobid": j.id}
	}
	return fields{"jobid": j.id, "id": subject.id()}
}

// advance ends the jobs that are due, and all that were queued before them.
func (c *Cloud) advance(polled string) {
	due := 0
	for i, j := range c.pending {
		if j.requests++; j.id == polled {
			j.polls++
		}
		if j.polls >= jobPolls || j.requests >= jobRequests {
			due = i + 1
		}
	}
	for range due {
		j := c.pending[0]
		c.pending = c.pending[1:]
		if j.subject != nil && !slices.Contains(c.objects, j.subject) {
			j.result = failure(530, "Unable to find %s %s", j.subject.kind, j.subject.id())
		} else {
			j.result = j.work()
		}
	}
}

func (c *Cloud) queryJob(r request) fields {
	j := c.jobs[r["jobid"]]
	switch {
	case j == nil:
		return unknown(r, "jobid")
	case j.result == nil:
		return fields{"jobid": j.id, "jobstatus": 0, "jobresultcode": 0}
	case j.result["errorcode"] != nil:
		return fields{"jobid": j.id, "jobstatus": 2, "jobresultcode": 530, "jobresult": j.result}
	}
	return fields{"jobid": j.id, "jobstatus": 1, "jobresultcode": 0, "jobresult": j.result}
}
