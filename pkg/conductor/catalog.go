package conductor

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/catalog"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// AddToCatalog stores nothing until the package is known to be sound.
func (c *Conductor) AddToCatalog(ctx context.Context, request *orchestratorv1.AddToCatalogRequest) (*orchestratorv1.AddToCatalogResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	if err := address.CheckCatalogEntry(request.GetName()); err != nil {
		return nil, err
	}
	pkg := request.GetPackage()
	if err := source.Check(pkg); err != nil {
		return nil, err
	}
	checked, err := c.processor.CheckEntry(ctx, &processorv1.CheckEntryRequest{Package: source.Definitions(pkg)})
	response := &orchestratorv1.AddToCatalogResponse{Diagnostics: checked.GetDiagnostics()}
	if len(checked.GetNodeTypes()) == 0 {
		return response, err
	}
	if response.Missing, err = c.missing(ctx, project, pkg); err != nil || len(response.GetMissing()) > 0 {
		return response, err
	}
	entry := &catalogv1.Entry{Name: request.GetName(), NodeTypes: checked.GetNodeTypes(), Needs: checked.GetNeeds(), Added: timestamppb.Now()}
	if entry.Package, err = c.putPackage(ctx, pkg); err != nil {
		return nil, err
	}
	err = c.store.ChangeCatalog(ctx, project, func(stored *catalogv1.Catalog) (err error) {
		response.Entry, err = catalog.Add(stored, entry)
		return err
	})
	return response, err
}

// ListCatalog reads no entry's package.
func (c *Conductor) ListCatalog(ctx context.Context, request *orchestratorv1.ListCatalogRequest) (*orchestratorv1.ListCatalogResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	stored, err := c.store.Catalog(ctx, project)
	return &orchestratorv1.ListCatalogResponse{Entries: stored.GetEntries()}, err
}

// RemoveFromCatalog leaves the entry's files, which deployments may have drawn in.
func (c *Conductor) RemoveFromCatalog(ctx context.Context, request *orchestratorv1.RemoveFromCatalogRequest) (*orchestratorv1.RemoveFromCatalogResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	err = c.store.ChangeCatalog(ctx, project, func(stored *catalogv1.Catalog) error { return catalog.Remove(stored, request.GetName()) })
	return &orchestratorv1.RemoveFromCatalogResponse{}, err
}

// process completes a package, after drawing into it what the processor
// wants of the request's catalog. It returns the package as that has left it.
func (c *Conductor) process(ctx context.Context, pkg *modelv1.Package, request *processorv1.ProcessRequest) (*processorv1.ProcessResponse, *modelv1.Package, error) {
	for {
		request.Package = source.Definitions(pkg)
		processed, err := c.processor.Process(ctx, request)
		if len(processed.GetWanted()) == 0 {
			return processed, pkg, err
		}
		for _, entry := range processed.GetWanted() {
			var stored modelv1.Package
			if err := c.store.GetMessage(ctx, entry.GetPackage(), &stored); err != nil {
				return nil, nil, err
			}
			pkg = source.WithPart(pkg, catalog.Folder(entry), &stored)
		}
	}
}
