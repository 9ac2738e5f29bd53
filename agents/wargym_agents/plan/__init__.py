"""Plans: recipes that give groups of units stages, and leave the rest to another agent."""
