package access

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/tutti-tosca/tutti/pkg/address"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Rule is what a method's contract says about who may call it.
type Rule struct {
	// Open means that the method is for anyone, or checks its callers itself.
	Open bool
	// Role is the least that may call. If it is unspecified, none may.
	Role accessv1.Role
	// CallersProjects means that the method confines itself to the caller's projects.
	CallersProjects bool
	// readOnly means that the method changes nothing.
	readOnly bool
	// request is nil if the method is unknown.
	request protoreflect.MessageType
}

// RuleOf returns the rule of a method, which is named as "/package.Service/Method".
func RuleOf(fullMethod string) Rule {
	service, name, _ := strings.Cut(strings.TrimPrefix(fullMethod, "/"), "/")
	switch service {
	case "tutti.agent.v1.AgentService", "grpc.health.v1.Health":
		return Rule{Open: true}
	case "grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection":
		return Rule{Role: accessv1.Role_ROLE_VIEWER, CallersProjects: true}
	}
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + name))
	method, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return Rule{}
	}
	request, err := protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())
	if err != nil {
		return Rule{}
	}
	options, _ := method.Options().(*descriptorpb.MethodOptions)
	rule := Rule{request: request, readOnly: options.GetIdempotencyLevel() == descriptorpb.MethodOptions_NO_SIDE_EFFECTS}
	rule.Role, _ = proto.GetExtension(options, accessv1.E_Role).(accessv1.Role)
	rule.CallersProjects, _ = proto.GetExtension(options, accessv1.E_CallersProjects).(bool)
	return rule
}

// demand is what one request needs of its caller.
type demand struct {
	role    accessv1.Role
	project string
}

// demandOf reads a request, which may be nil. One that has both a deployment's name
// and a project is given the name's project, so its handler can read no other.
func (r Rule) demandOf(caller *accessv1.Token, request proto.Message) demand {
	d := demand{role: r.Role, project: EveryProject}
	if m, ok := request.(interface{ GetShowSensitive() bool }); ok && m.GetShowSensitive() && r.Role == accessv1.Role_ROLE_VIEWER {
		d.role = accessv1.Role_ROLE_OPERATOR
	}
	if r.CallersProjects {
		d.project = caller.GetProject()
		return d
	}
	if m, ok := request.(interface{ GetEveryProject() bool }); ok && m.GetEveryProject() {
		return d
	}
	named, hasName := request.(interface {
		GetName() *modelv1.DeploymentName
	})
	scoped, hasProject := request.(interface{ GetProject() string })
	switch {
	case hasName && (named.GetName() != nil || !hasProject):
		d.project = cmp.Or(named.GetName().GetProject(), address.DefaultProject)
		if hasProject {
			request.ProtoReflect().Set(request.ProtoReflect().Descriptor().Fields().ByName("project"), protoreflect.ValueOfString(d.project))
		}
	case hasProject:
		d.project = cmp.Or(scoped.GetProject(), address.DefaultProject)
	}
	return d
}
