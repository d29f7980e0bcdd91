function record_cases(target)
% RECORD_CASES  Record the cases again, with the Classification toolbox on your path.
%   record_cases('my_cases') runs each case's script on its inputs, and saves the
%   workspace in that new folder. Then run: chemclass parity my_cases/*.mat

source = fullfile(fileparts(mfilename('fullpath')), 'cases');
if ~exist('plsdafit', 'file')
    error('Add the Classification toolbox to the path first.');
end
if ~isempty(dir(fullfile(target, '*.mat')))
    error('%s already holds .mat files. Name a new folder.', target);
end
[~, ~] = mkdir(target);

files = dir(fullfile(source, '*.mat'));
for k = 1:numel(files)
    try
        record_case(fullfile(source, files(k).name), fullfile(target, files(k).name));
        fprintf('recorded %s\n', files(k).name);
    catch problem
        fprintf('SKIPPED  %s: %s\n', files(k).name, problem.message);
    end
end

measures = jsondecode(fileread(fullfile(source, 'measures.json')));
for k = 1:numel(measures)
    measures(k).class_param = calc_class_param(measures(k).class_calc, measures(k).class);
end
save(fullfile(target, 'measures.mat'), 'measures', '-v7');
end

function record_case(from, to)
if isfield(load(from), 'train_rows')
    error('its folds are random, and the toolbox does not return them');
end
% Only inputs are loaded, so that no old result can pass for a new one.
load(from, 'Xtrain', 'class_train', 'Xtest', 'class_test', 'script');
eval(script);
origin = ['Classification toolbox of your own, under version ' version];
names = setdiff(who, {'from', 'to', 'ans'});
save(to, names{:}, '-v7');
end
