"""Review projects: the public class, and the work behind it that reads drawings."""
