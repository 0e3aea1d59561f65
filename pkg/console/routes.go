package console

import "net/http"

func (c *console) routes() {
	c.mux.Handle("GET /{$}", http.RedirectHandler(Root, http.StatusSeeOther))
	c.mux.Handle("GET "+Root+"static/", http.StripPrefix(Root, http.FileServerFS(files)))
	c.mux.HandleFunc("GET "+Root+"style.css", serveStyle)
	c.mux.Handle(Root, c.admitting(noSuchPage)) // With no key, nobody is admitted.
	c.config.Admission.routes(c)

	c.handle("GET", "", noSuchPage)
	c.page("{$}", "deployments", loadDeployments)
	c.page("agents", "agents", loadAgents)
	c.page("inventory", "inventory", loadInventory)
	c.page("projects", "projects", loadProjects)
	c.page("deployments/{name}", "topology", loadTopology)
	c.page("deployments/{name}/nodes/{id}", "node", loadNode)
	c.page("deployments/{name}/run", "timeline", loadTimeline)
	c.page("deployments/{name}/logs", "logs", loadLogs)
	c.page("deployments/{name}/revisions", "revisions", loadRevisions)

	c.handle("GET", "changes", streamChanges)
	c.handle("GET", "deployments/{name}/changes", streamChanges)
	c.handle("GET", "deployments/{name}/logs/changes", streamLog)

	c.action("resume", resume)
	c.action("cancel", cancelRun)
	c.action("scale", scale)
	c.action("undeploy", undeploy)
}
