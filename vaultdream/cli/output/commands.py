"""Which models each command prints. The reference lists them in this order."""

from vaultdream.cli.output import background, cycles, promotion, recall, reflection, setup, stale, verification
from vaultdream.cli.output.base import Output

OUTPUTS: dict[str, tuple[type[Output], ...]] = {
    "sync": (cycles.Sync, cycles.SyncOfSeveral),
    "dream": (reflection.Dream, reflection.DreamOfSeveral),
    "dream --dry-run": (reflection.ReflectPreview, reflection.DreamOfSeveral),
    "review": (cycles.Review, cycles.ReviewOfSeveral),
    "review --accept": (cycles.Report,),
    "review --reject": (cycles.Report,),
    "undo": (cycles.Report,),
    "restore": (cycles.Report,),
    "forget": (cycles.Report,),
    "demo": (cycles.Demo,),
    "diff": (cycles.Diff,),
    "verify": (verification.Verification, verification.VerificationOfSeveral),
    "stale": (stale.Stale,),
    "search": (recall.Search,),
    "history": (recall.Timeline,),
    "history --as-of": (recall.PastMemory,),
    "history --since": (recall.Reports,),
    "lineage": (recall.Lineage,),
    "promote": (promotion.Promotion,),
    "status": (background.Status,),
    "schedule": (background.Schedules,),
    "watch": (background.WatchEvent,),
    "init": (setup.Init,),
    "init --remove": (setup.Removal,),
    "init --rename": (setup.Renaming,),
    "join": (cycles.Report,),
    "connect": (setup.Connect,),
    "download": (setup.Download,),
    "reflect": (reflection.Reflect,),
    "reflect --dry-run": (reflection.ReflectPreview,),
    "reflect checkout": (reflection.Checkout,),
    "reflect commit": (reflection.Commit, reflection.CommitOfEdits),
}
