package console

import (
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

type projectionsPage struct {
	Projections []api.Projection
	MayRebuild  bool
}

func (c *Console) listProjections(v visit) (page, error) {
	list, err := c.config.Projections.List(v.Context(), v.who)
	return page{template: "projections", Title: "Projections", Body: projectionsPage{list, v.May(access.Administer)}}, err
}

func (c *Console) rebuild(v visit) (string, error) {
	return "Rebuilding. The old view answers meanwhile.", c.config.Projections.Rebuild(v.Context(), v.who, v.PathValue("name"))
}
