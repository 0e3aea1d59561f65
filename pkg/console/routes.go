package console

import "net/http"

func (c *console) routes() {
	c.mux.Handle("GET /{$}", http.RedirectHandler(Root, http.StatusSeeOther))
	c.mux.Handle("GET /ui/static/", http.StripPrefix(Root, http.FileServerFS(files)))
	c.mux.HandleFunc("GET /ui/style.css", serveStyle)
	c.handle("GET /ui/changes", streamChanges)
	c.handle("GET /ui/", noSuchPage)
	if c.config.Local == nil {
		c.signInRoutes()
	}

	c.page("/ui/{$}", "deployments", loadDeployments)
	c.page("/ui/agents", "agents", loadAgents)
	c.page("/ui/inventory", "inventory", loadInventory)
	c.page("/ui/deployments/{name}", "topology", loadTopology)
	c.page("/ui/deployments/{name}/nodes/{id}", "node", loadNode)
	c.page("/ui/deployments/{name}/run", "timeline", loadTimeline)
	c.page("/ui/deployments/{name}/logs", "logs", loadLogs)
	c.page("/ui/deployments/{name}/revisions", "revisions", loadRevisions)

	c.action("resume", resume)
	c.action("cancel", cancelRun)
	c.action("scale", scale)
	c.action("undeploy", undeploy)
}
