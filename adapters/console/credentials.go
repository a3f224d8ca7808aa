package console

import (
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

type agentsPage struct {
	Agents []api.Key
	Pages  pages
}

func (c *Console) agents(v visit) (page, error) {
	keys, err := c.config.Queries.Access.Keys(v.Context(), v.who, v.paging())
	if err != nil {
		return page{}, err
	}
	body := agentsPage{Agents: keys.Items}
	body.Pages, err = pagesOf(v, keys)
	return page{template: "agents", Title: "Agents", Body: body}, err
}

func (c *Console) revokeAgent(v visit) (string, error) {
	return "Revoked. The agent's calls are stopped, and it can make no more.", c.config.Commands.Credentials.RevokeKey(v.Context(), v.who, v.PathValue("id"))
}

type signInsPage struct {
	SignIns []listedSignIn
	Pages   pages
	MayEnd  bool
}

type listedSignIn struct {
	api.SignIn
	// From names the computer or key that made its link.
	From   string
	IsThis bool
}

func (c *Console) signIns(v visit) (page, error) {
	signIns, err := c.config.Queries.Access.SignIns(v.Context(), v.who, "", v.paging())
	if err != nil {
		return page{}, err
	}
	body := signInsPage{MayEnd: v.May(access.SignOut)}
	_, own := v.who.Credential.Split()
	devices := c.directory(v)
	for _, s := range signIns.Items {
		from, err := c.originOf(v, devices, s)
		if err != nil {
			return page{}, err
		}
		body.SignIns = append(body.SignIns, listedSignIn{s, from, s.ID == own})
	}
	body.Pages, err = pagesOf(v, signIns)
	return page{template: "sign_ins", Title: "Browsers", Body: body}, err
}

func (c *Console) originOf(v visit, devices *directory, s api.SignIn) (string, error) {
	switch id, onComputer := c.config.Queries.Devices.OfSession(v.who, s.User, s.SessionID); {
	case onComputer:
		device, err := devices.find(id)
		return nameOf(device), err
	case s.SessionID != "":
		return "a session", nil
	case v.who.InBrowser:
		return "the app or its operator", nil
	default:
		return c.config.Queries.History.NameOf(v.Context(), "key:"+s.KeyID)
	}
}

func (c *Console) endSignIn(v visit) (string, error) {
	return "Signed out.", c.config.Commands.Credentials.EndSignIn(v.Context(), v.who, v.PathValue("id"))
}
