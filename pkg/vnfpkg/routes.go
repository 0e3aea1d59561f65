package vnfpkg

import (
	"cmp"
	"context"
	"maps"
	"mime"
	"net/http"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

const (
	collection = "/vnfpkgm/v1/vnf_packages"
	// maxUserData is the most bytes of a package's userDefinedData.
	maxUserData = 64 << 10
)

// Instances lists a project's VNF instances, which keep their packages in use.
type Instances func(ctx context.Context, project string) ([]*nfvv1.Instance, error)

type routes struct {
	*Library
	instances Instances
}

// Register adds the routes of /vnfpkgm/v1 to an API.
func (l *Library) Register(api *sol013.API, instances Instances) {
	const viewer, operator, one = accessv1.Role_ROLE_VIEWER, accessv1.Role_ROLE_OPERATOR, collection + "/{id}"
	s := routes{l, instances}
	api.Handle("POST "+collection, operator, s.post)
	api.Handle("GET "+collection, viewer, s.list)
	api.Handle("GET "+one, viewer, s.show)
	api.Handle("PATCH "+one, operator, s.patch)
	api.Handle("DELETE "+one, operator, s.delete)
	api.Handle("PUT "+one+"/package_content", operator, s.putContent)
	// A package's files may hold secrets, which a viewer never sees.
	api.Handle("GET "+one+"/package_content", operator, s.download(l.sendArchive))
	api.Handle("GET "+one+"/vnfd", operator, s.download(l.sendVNFD))
	api.Handle("GET "+one+"/artifacts/{path...}", operator, s.download(l.sendArtifact))
}

func (s routes) post(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	body, err := sol013.ReadJSON(r)
	if err != nil {
		return err
	}
	userData, err := patchUserData(nil, body)
	if err != nil {
		return err
	}
	row, err := s.create(r.Context(), call.Project, userData)
	if err != nil {
		return err
	}
	w.Header().Set("Location", selfOf(call, row))
	return sol013.WriteJSON(w, http.StatusCreated, describe(call, row, false))
}

func (s routes) list(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	rows, err := s.packages.List(r.Context(), call.Project)
	if err != nil {
		return err
	}
	slices.SortFunc(rows, func(a, b *nfvv1.VnfPackage) int {
		return cmp.Or(a.GetCreated().AsTime().Compare(b.GetCreated().AsTime()), cmp.Compare(a.GetId(), b.GetId()))
	})
	items, err := s.describeAll(r.Context(), call, rows...)
	if err != nil {
		return err
	}
	return sol013.Listing{ExcludedByDefault: []string{"softwareImages", "additionalArtifacts", "userDefinedData", "checksum"}}.Write(w, r, call, items)
}

func (s routes) show(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	row, err := s.get(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	items, err := s.describeAll(r.Context(), call, row)
	if err != nil {
		return err
	}
	return sol013.WriteJSON(w, http.StatusOK, items[0])
}

func (s routes) patch(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	row, err := s.get(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	body, err := sol013.ReadJSON(r)
	if err != nil {
		return err
	}
	maps.DeleteFunc(body.GetFields(), func(key string, _ *structpb.Value) bool { return key != "operationalState" && key != "userDefinedData" })
	if len(body.GetFields()) == 0 {
		return fault.Newf(fault.ErrInvalid, "give operationalState or userDefinedData")
	}
	err = s.change(r.Context(), call.Project, row.GetId(), func(row *nfvv1.VnfPackage) (err error) {
		if row.UserData, err = patchUserData(row.GetUserData(), body); err != nil {
			return err
		}
		return patchState(row, body.GetFields()["operationalState"])
	})
	if err != nil {
		return err
	}
	return sol013.WriteJSON(w, http.StatusOK, body.AsMap())
}

func patchState(row *nfvv1.VnfPackage, given *structpb.Value) error {
	switch state := given.GetStringValue(); {
	case given == nil:
	case state != enabled && state != disabled:
		return fault.Newf(fault.ErrInvalid, "operationalState must be ENABLED or DISABLED")
	case row.GetContent() == nil:
		return errNotOnboarded
	case row.GetEnabled() == (state == enabled):
		return fault.Newf(fault.ErrRefused, "the package is %s already", state)
	default:
		row.Enabled = state == enabled
	}
	return nil
}

// patchUserData applies a body's userDefinedData as a JSON merge patch.
func patchUserData(data, body *structpb.Struct) (*structpb.Struct, error) {
	switch given := body.GetFields()["userDefinedData"].GetKind().(type) {
	case nil:
		return data, nil
	case *structpb.Value_NullValue:
		return nil, nil
	case *structpb.Value_StructValue:
		if data = vnfm.Patched(data, given.StructValue); proto.Size(data) > maxUserData {
			return nil, fault.Newf(fault.ErrInvalid, "userDefinedData would be larger than %d KiB", maxUserData>>10)
		}
		return data, nil
	}
	return nil, fault.Newf(fault.ErrInvalid, "userDefinedData must be an object")
}

// delete may cross the creation of an instance, which is harmless: an instance keeps its files.
func (s routes) delete(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	row, err := s.get(r.Context(), call.Project, r.PathValue("id"))
	if err != nil {
		return err
	}
	users, err := s.users(r.Context(), call.Project)
	if err != nil {
		return err
	}
	if user := users[row.GetId()]; user != "" {
		return fault.Newf(fault.ErrRefused, "the package is in use; delete the VNF instance %s first", user)
	}
	if err := s.remove(r.Context(), call.Project, row.GetId()); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// putContent answers once the package is onboarded, so that a refusal reaches whoever sent it.
func (s routes) putContent(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != zipType && kind != octetsType && kind != "" {
		return sol013.Problem(http.StatusUnsupportedMediaType, "send the archive itself, as %s", zipType)
	}
	if r.ContentLength > maxArchive {
		return sol013.Problem(http.StatusRequestEntityTooLarge, "the archive is larger than %d GiB", maxArchive>>30)
	}
	if err := s.upload(r.Context(), call.Project, r.PathValue("id"), paced{r.Body, http.NewResponseController(w)}); err != nil {
		return err
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}
