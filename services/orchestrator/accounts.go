package orchestrator

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/account/book"
	"github.com/tutti-tosca/tutti/pkg/address"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
)

// accountService is the public API for managing providers' accounts.
type accountService struct {
	accountv1.UnimplementedAccountServiceServer
	accounts *book.Book
}

func (a accountService) ListAccounts(ctx context.Context, request *accountv1.ListAccountsRequest) (*accountv1.ListAccountsResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	accounts, err := a.accounts.List(ctx, project)
	return &accountv1.ListAccountsResponse{Accounts: accounts}, err
}

func (a accountService) AddAccount(ctx context.Context, request *accountv1.AddAccountRequest) (*accountv1.AddAccountResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	added, err := a.accounts.Add(ctx, project, request)
	return &accountv1.AddAccountResponse{Account: added}, err
}

func (a accountService) RemoveAccount(ctx context.Context, request *accountv1.RemoveAccountRequest) (*accountv1.RemoveAccountResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	return &accountv1.RemoveAccountResponse{}, a.accounts.Remove(ctx, project, request.GetName())
}
