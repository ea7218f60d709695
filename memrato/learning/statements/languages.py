"""Explicit rules in languages other than English. Only set phrases count: their grammar is not read."""

import re

from memrato.learning.statements import any_of

_SPACED = any_of(r"""
    wir_(?:be)?nutzen wir_verwenden (?:be)?nutzen_wir verwenden_wir ab_(?:jetzt|sofort) in_zukunft merk_dir
    denk_dran bei_uns in_diesem_(?:projekt|repo) bitte_(?:immer|nie(?:mals)?)
    (?:verwende|benutze|nutze)_(?:immer|nie) niemals usamos utilizamos a_partir_de_(?:ahora|agora)
    de_ahora_en_adelante recuerda_que ten_en_cuenta en_este_(?:proyecto|repo)
    (?:siempre|nunca|sempre)_(?:usa|uses|use|hagas|ejecuta|escribe|subas|faça|rode|tente) prefiero prefiro
    lembre(?:-se)?_(?:de_)?que lembra_que daqui_(?:pra|para)_frente ne(?:ste|sse)_(?:projeto|repo)
    on_(?:n')?utilise nous_utilisons désormais dorénavant à_partir_de_maintenant dans_ce_(?:projet|dépôt|repo)
    chez_nous (?:utilise|lance|fais|écris)z?_toujours ne_jamais n'utilise_jamais retiens_que je_préfère
    pour_info est_géré_par (?:van?|vão|vai)_(?:siempre|sempre) (?:siempre|sempre)_(?:van?|con|com)
    (?:wird|werden)_immer usiamo utilizziamo d'ora_in_(?:poi|avanti) ricorda_che in_questo_progetto
    we_gebruiken gebruiken_we vanaf_nu używamy od_teraz pamiętaj,?_że w_tym_projekcie мы_(?:\w+_)?используем
    запомни в_этом_проекте впредь отныне у_нас_(?:принято|все|всё|лежит|лежат|хран\w+)
    (?:всегда|никогда_не)_\w+(?:й|йте|ши|ть)
""")
_UNSPACED = any_of("""
    记住 記住 以后 今后 从现在 一律 统一(?:使?用|放) 永远不要 我们(?:项目|团队)?(?:都|只|一直)?使?用
    (?:这个|本)项目.{0,8}用 必ず 今後は これからは
    常に.{0,20}(?:して|こと|使) このプロジェクトでは このリポジトリでは 絶対に 覚えておいて 禁止
    앞으로는? 항상.{0,30}(?:줘|세요|사용) 절대 이_프로젝트(?:는|에서는) 기억해
""")
_LASTING = re.compile(rf"\b{_SPACED}\b|{_UNSPACED}")
_PASSING = re.compile(
    r"\b(?:heute|erstmal|vielleicht|hoy|por ahora|quizás?|hoje|por enquanto|talvez|aujourd'hui|pour l'instant"
    r"|peut-être|oggi|forse|сегодня|пока|может)\b|¿"
    r"|今天|暂时|这次|为什么|吗|报错|今日|今回|とりあえず|ますか|落ち|오늘|일단"
)
_LEAD_IN = re.compile(
    r"(?i)\s*(?:(?:lembr[ea](?:-se)?(?: de)? que|recuerda que|ten en cuenta que|retiens que|pour info"
    r"|ricorda che"
    r"|merk dir|запомни(?:,? что)?)\b|请?[记記]住)[\s,:，：]*(?=\w)"
)


def lead_in_length(sentence: str) -> int:
    lead_in = _LEAD_IN.match(sentence)
    return lead_in.end() if lead_in else 0


def states_a_rule(sentence: str) -> bool:
    return bool(_LASTING.search(sentence)) and not _PASSING.search(sentence)
