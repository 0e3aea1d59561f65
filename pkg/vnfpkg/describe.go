package vnfpkg

import (
	"context"
	"net/url"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

const enabled, disabled = "ENABLED", "DISABLED"

func selfOf(call sol013.Call, row *nfvv1.VnfPackage) string {
	return call.Root + collection + "/" + url.PathEscape(row.GetId())
}

// users gives an instance of each package that has one.
func (s routes) users(ctx context.Context, project string) (map[string]string, error) {
	instances, err := s.instances(ctx, project)
	users := map[string]string{}
	for _, instance := range instances {
		users[instance.GetPackageId()] = instance.GetId()
	}
	return users, err
}

// describeAll gives each package's VnfPkgInfo.
func (s routes) describeAll(ctx context.Context, call sol013.Call, rows ...*nfvv1.VnfPackage) ([]map[string]any, error) {
	users, err := s.users(ctx, call.Project)
	if err != nil {
		return nil, err
	}
	items := make([]map[string]any, len(rows))
	for i, row := range rows {
		if items[i] = describe(call, row, users[row.GetId()] != ""); row.GetContent() != nil {
			if items[i]["additionalArtifacts"], err = s.describeArtifacts(ctx, row.GetContent()); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

func describe(call sol013.Call, row *nfvv1.VnfPackage, inUse bool) map[string]any {
	link := func(rest string) map[string]any { return sol013.Link(selfOf(call, row) + rest) }
	info := map[string]any{
		"id": row.GetId(), "onboardingState": "CREATED", "operationalState": disabled, "usageState": "NOT_IN_USE",
		"packageSecurityOption": "OPTION_1", "vnfmInfo": "",
		"_links": map[string]any{"self": link(""), "vnfd": link("/vnfd"), "packageContent": link("/package_content")},
	}
	if row.GetUserData() != nil {
		info["userDefinedData"] = row.GetUserData().AsMap()
	}
	content, product := row.GetContent(), row.GetContent().GetProduct()
	if content == nil {
		return info
	}
	info["onboardingState"], info["vnfdId"], info["vnfdVersion"] = "ONBOARDED", product.GetVnfdId(), product.GetVnfdVersion()
	info["vnfProvider"], info["vnfProductName"], info["vnfSoftwareVersion"] = product.GetProvider(), product.GetName(), product.GetSoftwareVersion()
	info["checksum"], _ = digest.Hex(content.GetArchive())
	if row.GetEnabled() {
		info["operationalState"] = enabled
	}
	if inUse {
		info["usageState"] = "IN_USE"
	}
	if content.GetWrapped() {
		info["packageSecurityOption"] = "OPTION_2"
	}
	if content.GetCertificate() != "" {
		info["signingCertificate"] = content.GetCertificate()
	}
	return info
}

func (l *Library) describeArtifacts(ctx context.Context, content *nfvv1.PackageContent) ([]any, error) {
	var listed modelv1.Manifest
	err := l.store.GetMessage(ctx, content.GetArtifacts(), &listed)
	artifacts := []any{}
	for _, file := range listed.GetFiles() {
		sum, _ := digest.Hex(file.GetDigest())
		artifact := map[string]any{"artifactPath": file.GetPath(), "checksum": sum, "isEncrypted": false}
		if set := content.GetArtifactSets()[file.GetPath()]; set != "" {
			artifact["nonManoArtifactSetId"] = set
		}
		artifacts = append(artifacts, artifact)
	}
	return artifacts, err
}
